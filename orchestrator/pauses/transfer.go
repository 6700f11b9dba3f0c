package pauses

import (
	"slices"

	"repro/plugins"
	"repro/profiles"
)

// Transfer carries a plan over to edited code, whose census c is. made holds the
// pauses that its attempts still make.
//
// A fix often rewrites the very statement that was paused. The plan then gets
// one version for each site that may have taken its place: those reached in its
// function or, if that is no longer called, in its file. gone lists the pauses with none.
func (c *Census) Transfer(plan, made profiles.Plan) (versions []profiles.Plan, gone profiles.Plan) {
	reached := c.Reached()
	heirs, most := make([][]profiles.Pause, len(plan)), 1
	for i, p := range plan {
		if slices.Contains(made, p) {
			heirs[i] = []profiles.Pause{p}
			continue
		}
		file, exists := c.fileOf(profiles.Group(p.Site))
		for _, near := range []func(string) bool{
			func(id string) bool { return profiles.Group(id) == profiles.Group(p.Site) },
			func(id string) bool {
				site, _ := c.Site(id)
				return exists && site.File == file
			},
		} {
			if len(heirs[i]) > 0 {
				break
			}
			for _, id := range reached {
				if near(id) {
					heirs[i] = append(heirs[i], c.inPlace(p, id))
				}
			}
		}
		if most = max(most, len(heirs[i])); len(heirs[i]) == 0 {
			gone = append(gone, p)
		}
	}
	if len(gone) > 0 {
		return nil, gone
	}
	versions = make([]profiles.Plan, most)
	for v := range versions {
		for _, list := range heirs {
			heir := list[v%len(list)]
			if !slices.ContainsFunc(versions[v], func(p profiles.Pause) bool { return p.Site == heir.Site }) {
				versions[v] = append(versions[v], heir)
			}
		}
	}
	return versions, nil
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

// inPlace moves a pause to a site, and to its last visit if it has too few.
func (c *Census) inPlace(p profiles.Pause, site string) profiles.Pause {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.Site, p.From = site, min(p.From, c.index[site].count)
	return p
}

// TableOf indexes a driver's sites.
func TableOf(sites []plugins.Site) map[string]plugins.Site {
	table := make(map[string]plugins.Site, len(sites))
	for _, site := range sites {
		table[plugins.SiteKey(site.ID)] = site
	}
	return table
}
