package orchestrator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/pauses"
	"repro/plugins"
	"repro/profiles"
	"repro/workers/wire"
)

// defaultMaxStall is about what a runner with half a CPU inflicts.
const defaultMaxStall = 100 * time.Millisecond

// A pauser is one way in which an arm's attempts pause.
type pauser struct {
	factor string
	census *pauses.Census
	fixed  profiles.Plan
	random bool
}

func (s *session) allowance() time.Duration { return cmp.Or(s.MaxStall, defaultMaxStall) }

// readyPausers sets up the arm's stalls and delays. Arms that run the same tests share a census.
func (a *arm) readyPausers(ctx context.Context) error {
	p := a.project
	for _, factor := range []string{profiles.Stall, profiles.Delay} {
		setting := a.profile.Pausing(factor)
		if setting == "" {
			continue
		}
		key := fmt.Sprint(factor, a.build.snapshot.ID, a.profile.Scope)
		census, known := p.censuses.Load(key)
		if !known {
			table, err := a.readSites(ctx, factor)
			if err != nil {
				return err
			}
			census, _ = p.censuses.LoadOrStore(key, &pauses.Census{Table: table})
		}
		ps := pauser{factor: factor, census: census.(*pauses.Census), random: setting == profiles.PausesRandom}
		ps.fixed, _ = profiles.ParsePlan(setting)
		a.pausers = append(a.pausers, ps)
	}
	return nil
}

func (a *arm) readSites(ctx context.Context, factor string) (map[string]plugins.Site, error) {
	if factor == profiles.Stall {
		return nil, nil
	}
	r, err := a.ready.Agent.Run(ctx, wire.Command{Collect: []string{a.build.Sites}})
	if err != nil {
		return nil, err
	}
	var sites []plugins.Site
	if json.Unmarshal(r.Files[a.build.Sites], &sites) != nil || len(sites) == 0 {
		return nil, fmt.Errorf("the %s driver found no place for a pause in %s", a.project.info.Name, a.project.label())
	}
	return pauses.TableOf(sites), nil
}

// plans returns the pauses of an attempt, by factor.
func (a *arm) plans(seed int64, index int) map[string]profiles.Plan {
	if len(a.pausers) == 0 {
		return nil
	}
	plans := map[string]profiles.Plan{}
	for _, ps := range a.pausers {
		switch given := a.condition.Plans; {
		case !ps.random:
			plans[ps.factor] = ps.fixed
		case a.condition.Probing:
			plans[ps.factor] = nil
		case len(given) > 0:
			plans[ps.factor] = given[index%len(given)]
		default:
			plans[ps.factor] = ps.census.Draw(rand.New(rand.NewPCG(uint64(seed), 0)), a.share()/time.Duration(a.profile.Repeat))
		}
	}
	return plans
}

// share is each pauser's part of the allowance.
func (a *arm) share() time.Duration {
	return a.session.allowance() / time.Duration(max(1, len(a.pausers)))
}

// pause has a command make its plans' pauses.
func (a *arm) pause(c *wire.Command, process plugins.Process, plans map[string]profiles.Plan, index int) {
	if plan, ok := plans[profiles.Stall]; ok {
		c.Stalls = &wire.Stalls{Begins: process.Begins, Ends: process.Ends, Allowance: a.share()}
		for _, p := range plan {
			c.Stalls.Holds = append(c.Stalls.Holds, wire.Hold(p))
		}
	}
	if plan, ok := plans[profiles.Delay]; ok {
		rounds := []string{plugins.EncodePauses(plan, a.share())}
		if given, each := a.condition.Plans, a.profile.Repeat-1; a.condition.Probing {
			for i := range each {
				rounds = append(rounds, plugins.EncodePauses(given[(index*each+i)%len(given)], a.share()))
			}
		}
		c.Env = replaced(replaced(c.Env, plugins.PausesPlaceholder, rounds[0]), plugins.RoundsPlaceholder, strings.Join(rounds, ","))
		c.Collect = append([]string{plugins.VisitsFile}, c.Collect...)
	}
}

func (a *arm) canProbe() bool {
	return len(a.processes) == 1 && slices.ContainsFunc(a.processes[0].Env, func(pair string) bool { return strings.Contains(pair, plugins.RoundsPlaceholder) })
}

// countVisits adds an attempt's results to the censuses, and returns the pauses that it made.
func (a *arm) countVisits(results []wire.Result, plans map[string]profiles.Plan) (made profiles.Plan) {
	for _, ps := range a.pausers {
		var visits []pauses.Visit
		var cpu time.Duration
		for _, r := range results {
			if cpu += r.CPU; ps.factor == profiles.Stall {
				for _, v := range r.Visits {
					visits = append(visits, pauses.Visit{Site: v.Site, Count: v.Count, Paused: v.Paused})
				}
				continue
			}
			for _, v := range plugins.ReadVisits(r.Files[plugins.VisitsFile]) {
				if site, ok := ps.census.Table[v.Key]; ok {
					visits = append(visits, pauses.Visit{Site: site.ID, Count: v.Count, Paused: v.Paused, Threads: v.Threads})
				}
			}
			delete(r.Files, plugins.VisitsFile) // it is no report of the driver's
		}
		ps.census.Add(visits, cpu, slices.ContainsFunc(results, wire.Result.Failed))
		made = append(made, pauses.Made(plans[ps.factor], visits)...)
	}
	return made
}
