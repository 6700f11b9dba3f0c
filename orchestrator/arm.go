package orchestrator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"repro/orchestrator/hunt"
	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/plugins"
	"repro/profiles"
	"repro/workers"
)

// An arm is a project built for a profile, ready for attempts.
type arm struct {
	*record.Arm
	session *session
	project *project
	// profile is the record's, with nothing masked.
	profile   profiles.Profile
	backend   workers.Backend
	build     *build
	processes []plugins.Process
	// surveying asks for the receipts of all tests, not just the target's.
	surveying bool
	condition hunt.Condition // what a hunt adds to the profile
	unbuilt   []record.Case  // its own, where the record is shared

	pausers []pauser
	like    []schedule.Cost // what its attempts are expected to cost, if that is known

	ready    *slot // open and not yet used
	spare    *slot // likewise; see openSpare
	machine  schedule.Machine
	openTime time.Duration
	issued   int // tickets handed out so far
	// enough, if set, is asked after each attempt whether to stop the arm.
	enough func(record.Attempt) bool
	// heard is like enough, for a lab.
	heard func(attempt) bool
}

// driverFactors are applied by drivers, and all others by workers.
var driverFactors = []string{"scope", "order", "repeat", "race", "threads", profiles.Delay}

func (s *session) hostArm(ctx context.Context, p *project) (*arm, error) {
	b, err := s.buildOnHost(ctx, p)
	if err != nil {
		return nil, err
	}
	profile := profiles.Base()
	profile.Name = profiles.HostName
	a := &arm{Arm: &record.Arm{Host: true}, session: s, project: p, profile: profile, backend: s.Host, build: b}
	return a, a.launch(ctx)
}

func (s *session) workerArm(ctx context.Context, p *project, profile profiles.Profile) (*arm, error) {
	a := &arm{Arm: &record.Arm{}, session: s, project: p, profile: profile, backend: s.backend}
	for _, factor := range driverFactors {
		if profile.Requires(factor) && !slices.Contains(p.info.Factors, factor) {
			return nil, fmt.Errorf("the %s driver cannot vary %s, which the profile %s asks for", p.info.Name, factor, profile.Name)
		}
	}
	image, _, err := s.imageFor(ctx, p, profile)
	if err != nil {
		return nil, err
	}
	if len(image.Lacks) > 0 {
		s.note("The image %s lacks %s, which could not be added.", image.Name, strings.Join(image.Lacks, ", "))
	}
	if a.build, err = s.buildFor(ctx, p, image, profile); err != nil {
		return nil, err
	}
	if s.backend.Info().Images {
		a.Observed.Image, a.Observed.ImageID = image.Name, image.ID
	}
	return a, a.launch(ctx)
}

func (a *arm) launchRequest() plugins.LaunchRequest {
	limit, _ := a.timeout("")
	return plugins.LaunchRequest{
		Project: a.project.Project, Layout: plugins.Layout(a.build.snapshot.Layout), Built: a.build.Built,
		Profile: a.profile, TestArgs: a.session.TestArgs, Timeout: limit,
	}
}

// launch asks the driver for the processes of an attempt, and notes what the build left out.
func (a *arm) launch(ctx context.Context) (err error) {
	s, p := a.session, a.project
	a.processes, err = p.driver.Launch(ctx, a.launchRequest())
	for _, f := range a.build.Failures {
		c := plugins.Case{Test: f.Test, Status: plugins.Failed, Kind: plugins.KindBuild, Message: f.Message}
		a.Unbuilt = append(a.Unbuilt, s.receipt(f.Unit, c, nil))
	}
	for _, text := range a.build.LeftOut {
		s.note("Left out: %s.", text)
	}
	if len(a.Unbuilt) > 0 {
		return err
	}
	a.Absent = slices.DeleteFunc(slices.Clone(p.Tests), func(test string) bool {
		return slices.ContainsFunc(a.processes, func(process plugins.Process) bool { return slices.Contains(process.Expect, test) })
	})
	if len(a.processes) == 0 && len(p.Tests) == 0 {
		a.Absent = []string{"every test of " + p.label()}
	}
	return err
}

// enlist adds an arm to the run.
func (s *session) enlist(a *arm) {
	a.Index, a.Project, a.Backend = len(s.arms), a.project.index, a.backend.Info().Name
	a.Profile = a.profile
	a.Profile.Name, a.Profile.Env = s.shown(a.profile.Name), map[string]string{}
	for name, value := range a.profile.Env {
		a.Profile.Env[name] = s.masker.Mask(value)
	}
	s.arms, s.run.Arms = append(s.arms, a), append(s.run.Arms, a.Arm)
}

// follow returns a check on a: the same profile and build, for some of its units.
func (a *arm) follow(check record.Check, units []string) *arm {
	next := *a
	next.Arm = &record.Arm{Host: a.Host, Observed: a.Observed, NotVaried: a.NotVaried}
	next.ready, next.spare, next.issued = nil, nil, 0
	next.narrow(a, check, units)
	return &next
}

// narrow makes a into a check on main. Units run whole, as a test may depend on those before it.
func (a *arm) narrow(main *arm, check record.Check, units []string) {
	a.Check, a.Of = check, main.Index
	a.processes = slices.DeleteFunc(slices.Clone(a.processes), func(p plugins.Process) bool { return !slices.Contains(units, p.Unit) })
}

// closeArms closes the slots that were opened and never used.
func (s *session) closeArms() {
	var closing sync.WaitGroup
	for _, a := range s.arms {
		closing.Go(a.release)
	}
	closing.Wait()
	s.pool.empty()
}
