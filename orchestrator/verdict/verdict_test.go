package verdict

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"repro/orchestrator/record"
	"repro/plugins"
	"repro/profiles"
)

// A story builds a run's record by hand.
type story struct {
	record.Run
	attempts int
}

func newStory() *story {
	return &story{ID: "7f3a", HostLooks: 2, Projects: []record.Project{{Driver: "go", Dir: ".", Tests: []string{"u.T"}}}}
}

// arm adds an arm with factor=value settings, or the host's, with so many failures among its attempts.
func (s *story) arm(settings string, failed, of int) *record.Arm {
	a := &record.Arm{Index: len(s.Arms), Profile: profiles.Base(), Host: settings == "host", Planned: of, Observed: record.Observed{Cores: 8}}
	for setting := range strings.FieldsSeq(settings) {
		if factor, value, ok := strings.Cut(setting, "="); ok {
			a.Profile, _ = a.Profile.With(factor, value)
		}
	}
	a.Profile.Name, s.Arms = settings, append(s.Arms, a)
	s.add(a, failed, of, false)
	return a
}

func (s *story) check(of *record.Arm, check record.Check, settings string, failed, attempts int) {
	a := s.arm(settings, failed, attempts)
	a.Check, a.Of = check, of.Index
}

func (s *story) add(a *record.Arm, failed, of int, packed bool) {
	for i := range of {
		c := record.Case{Unit: "u", Test: "u.T", Status: plugins.Passed}
		if i < failed {
			c.Status, c.Kind, c.Signature = plugins.Failed, plugins.KindAssertion, "sig"
		}
		s.attempts++
		a.Add(record.Attempt{Number: s.attempts, Units: []string{"u"}, Cases: []record.Case{c}, Packed: packed})
	}
}

func (s *story) want(t *testing.T, verdict Verdict, phrase, cause string) Result {
	t.Helper()
	r := Judge(&s.Run)
	var causes []string
	for _, f := range r.Findings {
		for _, c := range f.Causes {
			causes = append(causes, c.Kind)
		}
	}
	if r.Verdict != verdict || !strings.Contains(r.Summary, phrase) || strings.Join(causes, ",") != cause {
		t.Errorf("got %s, %q, causes %v; want %s, %q, %q", r.Verdict, r.Summary, causes, verdict, phrase, cause)
	}
	return r
}

func TestVerdicts(t *testing.T) {
	type arm struct {
		settings   string
		failed, of int
	}
	for name, c := range map[string]struct {
		arms          []arm
		verdict       Verdict
		phrase, cause string
	}{
		"stable":           {[]arm{{"host", 0, 30}, {"cpus=0.5", 0, 300}}, Stable, "up to 1.2%", ""},
		"broken":           {[]arm{{"host", 5, 5}, {"cpus=0.5", 5, 5}}, Broken, "every attempt", ""},
		"too few":          {[]arm{{"host", 4, 4}, {"cpus=0.5", 5, 5}}, Flaky, "9 of 9", ""},
		"borrowed":         {[]arm{{"host", 0, 5}, {"umask=077", 5, 5}}, Borrowed, "always fails under umask=077", ""},
		"idle quota":       {[]arm{{"host", 0, 5}, {"cpus=8", 5, 5}}, Borrowed, "always", ""},
		"needs a control":  {[]arm{{"host", 0, 30}, {"cpus=0.5", 30, 30}}, Flaky, "not on the host", ""},
		"needs a host":     {[]arm{{"user=root", 0, 20}, {"umask=077", 20, 20}}, Flaky, "under umask=077 and not", ""},
		"host-only":        {[]arm{{"host", 10, 30}, {"cpus=0.5", 0, 100}}, HostOnly, "10 of 30", ""},
		"once on the host": {[]arm{{"host", 1, 30}, {"cpus=0.5", 0, 100}}, Flaky, "not its cause", ""},
		"quota":            {[]arm{{"host", 0, 300}, {"cpus=0.5", 19, 300}, {"cpus=2", 0, 300}}, Flaky, "under cpus=0.5 and not under cpus=2 (p < 0.001)", "cpus"},
		"rare":             {[]arm{{"cpus=0.5", 3, 300}, {"cpus=2", 0, 300}}, Flaky, "proves a flake but not its cause (p = 0.25)", ""},
		"an empty arm":     {[]arm{{"host", 0, 30}, {"cpus=0.5", 0, 0}}, Error, "budget", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			for _, a := range c.arms {
				s.arm(a.settings, a.failed, a.of)
			}
			s.want(t, c.verdict, c.phrase, c.cause)
		})
	}
}

func TestChecksSettleAlways(t *testing.T) {
	for failed, want := range map[int][2]string{5: {"borrowed", ""}, 0: {"flaky", "cpus"}} {
		s := newStory()
		host, starved := s.arm("host", 0, 1), s.arm("cpus=0.5", 3, 3)
		if w := Wanted(&s.Run, record.Confirm); len(w) != 2 || w[0].Count != 4 || w[1].Count != 2 {
			t.Fatalf("confirmations: %+v", w)
		}
		s.check(host, record.Confirm, "host", 0, 4)
		s.check(starved, record.Confirm, "cpus=0.5", 2, 2)
		if w := Wanted(&s.Run, record.Control); len(w) != 1 || w[0].Without[0] != "cpus" {
			t.Fatalf("controls: %+v", w)
		}
		s.check(starved, record.Control, "control", failed, 5)
		s.want(t, Verdict(want[0]), "", want[1])
	}
}

func TestContention(t *testing.T) {
	for _, c := range []struct {
		packed, alone int
		phrase, cause string
	}{{30, 0, "", "contention"}, {30, 1, "", ""}, {1, 0, "only while packed", ""}} {
		s := newStory()
		a := s.arm("cpus=2", 0, 1)
		s.add(a, c.packed, 99, true)
		a.Planned = 100
		wants := Wanted(&s.Run, record.Unpacked)
		if len(wants) != 1 {
			t.Fatalf("%+v", wants)
		}
		s.check(a, record.Unpacked, "cpus=2", c.alone, wants[0].Count)
		s.want(t, Flaky, c.phrase, c.cause)
	}
}

func TestFailFastHasNoPValue(t *testing.T) {
	s := newStory()
	s.FailFast = true
	s.arm("cpus=0.5", 20, 21)
	s.arm("cpus=2", 0, 21)
	if r := s.want(t, Flaky, "no measure", ""); r.Findings[0].P != nil {
		t.Error("it has a p-value")
	}
}

func TestHarnessFaults(t *testing.T) {
	s := newStory()
	s.Error = "the engine died\nStart it"
	s.arm("cpus=2", 0, 0).Unbuilt = []record.Case{{Unit: "u", Signature: "b", Test: "u", Kind: plugins.KindBuild}}
	if r := s.want(t, Error, "the engine died", ""); r.ExitCode() != 4 || len(r.Findings) > 0 {
		t.Errorf("%+v", r)
	}
	s = newStory()
	s.Interrupted = true
	s.arm("cpus=2", 0, 10)
	if r := s.want(t, Interrupted, "so far", ""); r.ExitCode() != 130 {
		t.Errorf("exit %d", r.ExitCode())
	}
}

func TestAbsentSubtests(t *testing.T) {
	for there, want := range map[string]Verdict{"a": Hollow, "x y": Stable, "a b": Stable} {
		s := newStory()
		for settings, names := range map[string]string{"host": "a b", "cpus=2": there} {
			cases := []record.Case{{Unit: "u", Test: "u.T", Status: plugins.Passed, Group: true}}
			for name := range strings.FieldsSeq(names) {
				cases = append(cases, record.Case{Unit: "u", Test: "u.T/" + name, Parent: "u.T", Status: plugins.Passed})
			}
			s.arm(settings, 0, 0).Add(record.Attempt{Number: 1, Units: []string{"u"}, Cases: cases})
		}
		s.want(t, want, "", "")
	}
}

// With the same rate everywhere, any difference that is claimed is false. The seed is fixed, so the count is too.
func TestFalseClaimsStayBelowAlpha(t *testing.T) {
	const runs, count = 400, 100
	random := rand.New(rand.NewPCG(1, 2))
	failures := func(n int) (failed int) {
		for range n {
			if random.Float64() < 0.1 {
				failed++
			}
		}
		return failed
	}
	claims := 0
	for range runs {
		s := newStory()
		host := s.arm("host", failures(30), 30)
		s.arm("cpus=0.5", failures(count), count)
		s.arm("cpus=2", failures(count), count)
		if WantsHost(&s.Run, 0, count) {
			s.add(host, failures(count-30), count-30, false)
		}
		if p := Judge(&s.Run).Findings[0].P; p != nil && *p < 0.05 {
			claims++
		}
	}
	if claims > runs/20 {
		t.Errorf("%d false claims in %d runs", claims, runs)
	}
}

func TestHostIsExtendedOnlyIfThatSettlesSomething(t *testing.T) {
	for failed, want := range map[int]bool{1: false, 19: true, 200: false} {
		s := newStory()
		s.arm("host", 0, 30)
		s.arm("cpus=0.5", failed, 300)
		if got := WantsHost(&s.Run, 0, 300); got != want {
			t.Errorf("at %d of 300: %v", failed, got)
		}
	}
}

func TestPercent(t *testing.T) {
	for share, want := range map[float64]string{0: "0", 0.0000369: "0.0037", 0.0122: "1.2", 0.0633: "6.3", 0.41: "41", 0.9999: "99.9", 1: "100"} {
		if got := Percent(share); got != want {
			t.Errorf("Percent(%v) = %s, want %s", share, got, want)
		}
	}
}

func TestRandomMessagesAreOneFailure(t *testing.T) {
	s := newStory()
	s.arm("umask=022", 0, 60)
	a := s.arm("umask=077", 0, 34)
	for i := range 26 {
		c := record.Case{Unit: "u", Signature: strconv.Itoa(i), Test: "u.T", Status: plugins.Failed, Kind: plugins.KindAssertion}
		a.Add(record.Attempt{Number: 100 + i, Units: []string{"u"}, Cases: []record.Case{c}})
	}
	if r := s.want(t, Flaky, "under umask=077 and not", "umask"); len(r.Findings) != 1 || r.Findings[0].Failed != 26 {
		t.Errorf("%+v", r.Findings)
	}
}

func TestFailingWhereverItRunsIsBroken(t *testing.T) {
	s := newStory()
	s.arm("host", 5, 5)
	s.arm("cpus=2", 0, 0).Add(record.Attempt{Number: 6, Units: []string{"u"}})
	s.want(t, Broken, "every attempt, on the host", "")
}

func TestAnUnfinishedDiagnosisIsBrokenOnlyIfNothingPassed(t *testing.T) {
	for _, c := range []struct {
		where  string
		failed int
		causes []record.Cause
		want   Verdict
	}{{"other", 20, nil, Broken}, {"other", 19, nil, Flaky}, {"host", 20, nil, Flaky}, {"other", 20, []record.Cause{{Kind: Leftover}}, Flaky}} {
		s := newStory()
		s.Command = "hunt"
		s.check(s.arm("clean", 1, 1), record.Search, c.where, c.failed, 20)
		s.Diagnoses = []*record.Diagnosis{{Failure: record.Case{Test: "u.T", Signature: "sig"}, Causes: c.causes}}
		if got := Judge(&s.Run).Verdict; got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
