package orchestrator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"repro/orchestrator/cilog"
	"repro/orchestrator/hunt"
	"repro/orchestrator/record"
	"repro/orchestrator/secrets"
	"repro/orchestrator/signature"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// maxSightings of one log are searched for.
const maxSightings = 5

// A LogReader reads a log, and keeps the stretches around each list of signs.
type LogReader func(signs [][]string) (cilog.Log, error)

var errNoFailure = errors.New("the log shows no failed test of this repository, and no fault of the infrastructure\n" +
	"Give the log of the job that failed, or its JUnit XML report")

// Triage is `repro triage`: a hunt for the very failure that a CI log shows.
func Triage(ctx context.Context, services Services, options Options, read LogReader, where HuntOptions) (verdict.Result, error) {
	names, signs := signsOf(ctx, services.Drivers)
	log, err := read(signs)
	if err == nil && log.Trouble == "" && len(log.Reported)+len(slices.Concat(log.Excerpts...)) == 0 {
		err = errNoFailure
	}
	if err != nil {
		return verdict.Result{}, Usage(err)
	}
	absent := log.Commit != "" && options.Rev == "" && !services.Repo.Has(ctx, log.Commit)
	// A build's probes and downloads run on this machine, so a log may not choose a stranger's code.
	if log.Commit != "" && options.Rev == "" && !absent && !services.Repo.OnBranch(ctx, log.Commit) {
		return verdict.Result{}, Usage(fmt.Errorf("the log's commit is on none of your branches, and its build scripts would run on this machine\nIf you trust it, add --rev %s", log.Commit))
	}
	if !absent {
		options.Rev = cmp.Or(options.Rev, log.Commit)
	}
	thorough := options.Budget > 0
	options.Targets, options.TargetDir, options.mayFindNothing, options.HostCount = nil, ".", true, max(0, options.HostCount)
	return command(ctx, "triage", services, options, func(s *session, ctx context.Context) error {
		s.strict, s.searching = secrets.NewStrictMasker(os.Environ()), true
		s.run.Triage = &record.Triage{Facts: log.Facts, Sightings: []*record.Sighting{}}
		s.run.Triage.Trouble = s.masker.Mask(log.Trouble)
		found, err := s.scan(ctx, log, names)
		switch {
		case err != nil:
			return err
		case len(found) == 0 && log.Trouble == "":
			return Usage(errNoFailure)
		case len(found) == 0:
			return nil
		case absent:
			s.note("The log's commit %s is not in this repository, so this is the working tree. `git fetch origin %[1]s` gets it.", log.Commit)
		case s.Rev == "":
			s.note("The log names no commit, so this is the working tree.")
		}
		if log.Cut {
			s.note("The log has more failures than are read; these are among its first.")
		}
		if err := s.recognise(ctx, found); err != nil {
			return err
		}
		if len(found) > maxSightings {
			s.note("The first %d of the log's %d failures were searched for.", maxSightings, len(found))
			found = found[:maxSightings]
		}
		given := s.Profiles
		s.Profiles = []profiles.Profile{runnerLike(hunt.Base(given), log.Facts)}
		for i, sighting := range found {
			if err := s.reproduce(ctx, sighting, s.run.Triage.Sightings[i], len(found)-i, func(l *lab) hunt.Plan {
				plan := l.plan(ctx, given)
				l.out, plan.Thorough, plan.HostCount = where, thorough, s.hostAttempts(s.HostCount)
				return plan
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// signsOf asks each driver by what it knows its tool's failures. One that does not start is reported when it is needed.
func signsOf(ctx context.Context, sources []DriverSource) (names []string, signs [][]string) {
	names, signs = make([]string, len(sources)), make([][]string, len(sources))
	var asking sync.WaitGroup
	for i, source := range sources {
		if names[i], signs[i] = source.Known.Name, source.Known.Signs; names[i] != "" {
			continue
		}
		asking.Go(func() {
			if d, stop, err := source.Start(); err == nil {
				info, _ := d.Describe(ctx)
				names[i], signs[i] = info.Name, info.Signs
				go stop()
			}
		})
	}
	asking.Wait()
	return names, signs
}

// scan has the repository's drivers find the failures of a log, each once.
func (s *session) scan(ctx context.Context, log cilog.Log, names []string) (found []plugins.Sighting, err error) {
	for _, d := range s.drivers {
		i := slices.Index(names, d.info.Name)
		if i < 0 || len(d.found.Projects) == 0 || len(d.info.Signs) == 0 || len(log.Reported) == 0 && len(log.Excerpts[i]) == 0 {
			continue
		}
		turn := plugins.Turn{Stage: plugins.Triage, Source: s.readable, Log: plugins.Log{Reported: log.Reported, Files: s.query.Files}}
		if len(log.Reported) == 0 {
			turn.Log.Excerpts = log.Excerpts[i]
		}
		step, err := d.Next(ctx, turn)
		if err != nil {
			return nil, err
		}
		for _, next := range step.Sightings {
			if len(next.Target) > 0 && !slices.ContainsFunc(found, func(known plugins.Sighting) bool { return known.Test == next.Test }) {
				found = append(found, next)
			}
		}
	}
	return found, nil
}

// recognise keeps the sightings, and looks for each among those of earlier logs.
func (s *session) recognise(ctx context.Context, found []plugins.Sighting) error {
	earlier, err := s.Store.Tracked(ctx)
	for _, f := range found {
		c := s.receipt("", f.Case, nil)
		c.Test = s.masker.MaskName(c.Test)
		sighting := &record.Sighting{
			Test: c.Test, Kind: c.Kind, Function: c.Function, Message: c.Message, Seed: f.Seed, Signature: signature.Of(c.Test, c.Kind, c.Function, s.signer.Mask(f.Message)),
		}
		t := &record.Tracked{
			Key: "log " + sighting.Signature, Test: c.Test, State: record.Sighted, Summary: c.Test + " failed in a CI log", FirstSeen: s.run.Started, FirstRun: s.run.ID,
		}
		if i := slices.IndexFunc(earlier, func(old record.Tracked) bool { return old.Key == t.Key }); i >= 0 {
			sighting.Before, t.FirstSeen, t.FirstRun = &earlier[i], earlier[i].FirstSeen, earlier[i].FirstRun
		}
		s.run.Triage.Sightings, s.run.Tracked = append(s.run.Triage.Sightings, sighting), append(s.run.Tracked, t)
	}
	return err
}

// runnerLike gives a profile the size of the log's runner, as far as the workers can have it.
func runnerLike(p profiles.Profile, facts cilog.Facts) profiles.Profile {
	if facts.CPUs == 0 {
		return p
	}
	p.Name, p.Cores, p.Memory, p.Optional = "runner", facts.CPUs, facts.Memory, []string{"cores", "memory"}
	if p.CPUs = float64(facts.CPUs); facts.CPUs > 2 { // its cores are its limit
		p.CPUs = 0
	}
	return p
}

// reproduce hunts for one sighting, in its share of the time for so many that are left.
func (s *session) reproduce(ctx context.Context, f plugins.Sighting, sighting *record.Sighting, left int, planFor func(*lab) hunt.Plan) error {
	s.Targets, s.TargetDir = f.Target, cmp.Or(f.Dir, ".")
	unknown := len(s.run.Unknown)
	if err := s.redetect(ctx, nil); IsUsage(err) || err == nil && (len(s.projects) == 0 || len(s.run.Unknown) > unknown) {
		s.run.Unknown = append(s.run.Unknown[:unknown], sighting.Test)
		return nil
	} else if err != nil {
		return err
	}
	p := s.projects[0]
	s.projects = s.projects[:1]
	if err := s.begin(ctx); err != nil {
		return err
	}
	for program, version := range s.run.Triage.Toolchains {
		if p.info.Runs(program) && !strings.Contains(p.toolchain.Version, version) {
			s.note("The job had %s %s, and this machine has %s.", program, version, p.toolchain.Version)
		}
	}
	if _, err := s.workerArm(ctx, p, s.Profiles[0]); err != nil {
		return err
	}
	share := huntBudget / time.Duration(len(s.run.Triage.Sightings[:min(maxSightings, len(s.run.Triage.Sightings))]))
	if deadline, ok := ctx.Deadline(); ok {
		share = time.Until(deadline) / time.Duration(left)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, share, errBudget)
	defer cancel()
	s.wanted = func(c plugins.Case, log []byte) bool { return same(f, p.Tests, c, log) }
	l := s.newLab(p)
	plan, before := planFor(l), len(s.run.Diagnoses)
	if plan.Base = &s.Profiles[0]; f.Replays {
		plan.Seed = f.Seed
	}
	err := hunt.Hunt(ctx, l, plan)
	if len(s.run.Diagnoses) > before {
		sighting.Matched = s.run.Diagnoses[before].Failure.Signature
	}
	for _, a := range s.run.Arms {
		if a.Project == p.index && !a.Host {
			if sighting.Attempts += a.Attempts - a.Hollow; a.Check == "" {
				sighting.Plain += a.Attempts - a.Hollow
			}
		}
	}
	return err
}

// same reports whether a failure agrees with a sighting in all that the log has. named holds the test as its driver spells it.
func same(f plugins.Sighting, named []string, c plugins.Case, log []byte) bool {
	agree := func(logged, own string) bool { return logged == "" || logged == own }
	logged, own := signature.Title(f.Message), signature.Title(c.Message)
	if f.Partial {
		own = own[:min(len(own), len(logged))]
	}
	// The output may hold other failures, in files of the same name too.
	if c.Stack != "" {
		log = []byte(c.Stack)
	}
	place := f.Place == "" || bytes.Contains(log, fmt.Append(nil, f.Place, ")")) || bytes.Contains(log, fmt.Append(nil, f.Place, ":"))
	// A log may name only what the test is part of.
	rest, within := strings.CutPrefix(c.Test, f.Test)
	within = within && (rest == "" || strings.ContainsAny(rest[:1], "/#[.")) || c.Parent == f.Test
	return (within || slices.Contains(named, c.Test)) && agree(f.Kind, c.Kind) && agree(f.Function, c.Function) && agree(logged, own) && place
}
