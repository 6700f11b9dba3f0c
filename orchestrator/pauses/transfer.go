package pauses

import (
	"cmp"
	"maps"
	"slices"

	"repro/plugins"
	"repro/profiles"
)

// mostVersions of a plan are tried. Beyond that, the code has changed too much for its recipe.
const mostVersions = 2000

// Transfer carries a plan over to edited code, whose census c is. made holds the pauses that its attempts
// still make. old is the census of the plan's own code, or nil if all of that must be taken to have changed.
//
// A fix often rewrites or moves the very statement that was paused, and an edit that is no fix may do so too.
// The plan then gets a version for each choice of sites that may have taken its pauses' places. gone lists the pauses with none.
func (c *Census) Transfer(plan, made profiles.Plan, old *Census) (versions []profiles.Plan, gone profiles.Plan) {
	versions = []profiles.Plan{nil}
	for _, p := range plan {
		heirs := c.heirs(p, slices.Contains(made, p), old)
		if len(heirs) == 0 || len(versions)*len(heirs) > mostVersions {
			gone = append(gone, p)
			continue
		}
		var next []profiles.Plan
		for _, v := range versions {
			for _, heir := range heirs {
				if !slices.ContainsFunc(v, func(p profiles.Pause) bool { return p.Site == heir.Site }) {
					next = append(next, append(slices.Clip(v), heir))
				} else if len(heirs) == 1 {
					next = append(next, v)
				}
			}
		}
		versions = next
	}
	if len(gone) > 0 {
		return nil, gone
	}
	return versions, nil
}

// heirs returns the pauses that may stand where p did.
func (c *Census) heirs(p profiles.Pause, made bool, old *Census) (heirs []profiles.Pause) {
	const mostVisits = 8
	group := profiles.Group(p.Site)
	file, exists := c.fileOf(group)
	if !exists {
		return nil
	}
	now := c.counts()
	if made {
		heirs = []profiles.Pause{p}
		if old == nil || old.counts()[p.Site] != now[p.Site] { // its visits may have shifted
			for visit := max(1, p.From-mostVisits/2); p.To == p.From && visit <= min(now[p.Site], p.From+mostVisits/2); visit++ {
				if visit != p.From {
					heirs = append(heirs, profiles.Pause{Site: p.Site, From: visit, To: visit, Length: p.Length})
				}
			}
		}
		if c.Table == nil || old != nil && slices.Equal(old.sitesOf(group), c.sitesOf(group)) {
			return heirs
		}
	}
	called := slices.ContainsFunc(c.Reached(), func(id string) bool { return profiles.Group(id) == group })
	for _, id := range c.Reached() {
		site, _ := c.Site(id)
		fresh := c.Table != nil && old != nil && old.Table[plugins.SiteKey(id)].ID == ""
		if near := profiles.Group(id) == group || fresh || site.File == file && (!called || old == nil && c.Table != nil); near && (id != p.Site || !made) {
			heirs = append(heirs, profiles.Pause{Site: id, From: min(p.From, now[id]), To: p.To, Length: p.Length})
		}
	}
	return heirs
}

func (c *Census) counts() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := map[string]int{}
	for _, r := range c.reached {
		counts[r.site] = r.count
	}
	return counts
}

// sitesOf lists a function's sites in the order of its source.
func (c *Census) sitesOf(group string) (ids []string) {
	sites := slices.DeleteFunc(slices.Collect(maps.Values(c.Table)), func(s plugins.Site) bool { return profiles.Group(s.ID) != group || s.Line == 0 })
	slices.SortFunc(sites, func(a, b plugins.Site) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.ID, b.ID)) })
	for _, site := range sites {
		ids = append(ids, site.ID)
	}
	return ids
}

// fileOf finds a function, reached or not. Threads always count as there.
func (c *Census) fileOf(group string) (file string, exists bool) {
	for _, site := range c.Table {
		if profiles.Group(site.ID) == group {
			return site.File, true
		}
	}
	return "", c.Table == nil
}

// TableOf indexes a driver's sites.
func TableOf(sites []plugins.Site) map[string]plugins.Site {
	table := make(map[string]plugins.Site, len(sites))
	for _, site := range sites {
		table[plugins.SiteKey(site.ID)] = site
	}
	return table
}
