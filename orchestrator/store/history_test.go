package store

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got\n%v\nwant\n%s", got, want)
	}
}

func night(day int) time.Time { return time.Date(2026, 3, day, 2, 0, 0, 0, time.UTC) }

// A going run is one that a test is storing.
type going struct {
	*record.Run
	t        *testing.T
	w        *Writer
	attempts int
}

func begin(t *testing.T, s *Store, command string, started time.Time) *going {
	t.Helper()
	run := &record.Run{Command: command, Started: started, Commit: started.Format("c0102"), Projects: []record.Project{{}}}
	w, err := s.Begin(run)
	must(t, err)
	return &going{Run: run, t: t, w: w}
}

// arm adds one with attempts such as "A !B ~C", in which A passed, B failed and C was skipped.
func (g *going) arm(profile string, check record.Check, attempts ...string) *going {
	arm := &record.Arm{Index: len(g.Arms), Profile: profiles.Profile{Name: profile}, Check: check, Host: profile == profiles.HostName}
	g.Arms = append(g.Arms, arm)
	g.w.Save(g.Run)
	for _, text := range attempts {
		g.attempts++
		a := record.Attempt{Number: g.attempts, Arm: arm.Index, Units: []string{"p"}, Log: text}
		for name := range strings.FieldsSeq(text) {
			c := record.Case{Test: "p." + strings.TrimLeft(name, "!~"), Status: plugins.Passed, Unit: "p"}
			switch name[0] {
			case '!':
				c.Status, c.Kind, c.Signature = plugins.Failed, plugins.KindAssertion, strings.ToLower(name[1:])
			case '~':
				c.Status = plugins.Skipped
			}
			a.Cases = append(a.Cases, c)
		}
		arm.Add(a)
		g.w.Add(a)
	}
	return g
}

func (g *going) track(key string, state record.State) *going {
	g.Tracked = append(g.Tracked, &record.Tracked{Key: key, Test: "p.A", State: state, FirstSeen: g.Started, FirstRun: g.ID, Recipe: "format: 1\n"})
	g.w.Save(g.Run)
	return g
}

func (g *going) finish() *going {
	g.t.Helper()
	must(g.t, g.w.Finish(g.Run, verdict.Judge(g.Run)))
	return g
}

// flush waits for the writes so far.
func (g *going) flush() *going {
	close(g.w.writes)
	<-g.w.done
	g.w = newWriter(g.w.store, g.w.seq, g.w.alive)
	return g
}

func (g *going) kill() {
	close(g.flush().w.writes)
	must(g.t, g.w.alive.Unlock())
}

func history(t *testing.T, s *Store, words ...string) string {
	t.Helper()
	h, err := s.History(t.Context(), words, false, 0)
	must(t, err)
	var lines []string
	for _, test := range h.Tests {
		var nights []string
		for _, n := range test.Nights {
			nights = append(nights, fmt.Sprintf("%s %s %d/%d", n.Date, n.Profile, n.Failed, n.Attempts))
		}
		line := test.Test + ": " + strings.Join(nights, ", ")
		for _, f := range test.Findings {
			line += fmt.Sprintf(" [%s %s%s]", f.Key, f.State, f.Recipe)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestOnlyMeaningfulAttemptsCount(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	g := begin(t, s, "run", night(1)).arm("host", "", "A").arm("clean", "", "!A ~C", "A ~C", "B").arm("clean", record.Confirm, "!A !A")
	for _, check := range []record.Check{record.Search, record.Proof, record.Before, record.Control, record.Unpacked} {
		g.arm("clean", check, "!A !B")
	}
	g.finish()
	begin(t, s, "verify", night(1)).arm("clean", "", "!B").finish()
	begin(t, s, "replay", night(1)).arm("clean", "", "!B").finish()
	// It is the 2nd where this one starts, and the 1st in UTC.
	begin(t, s, "sweep", night(1).Add(20*time.Hour).In(time.FixedZone("", 5*3600))).arm("clean", "", "B").finish()
	same(t, history(t, s, "p"), "p.A: 2026-03-01 clean 2/3, 2026-03-01 host 0/1\np.B: 2026-03-01 clean 0/2")
	byTest, byProfile, err := s.Sampled(t.Context())
	same(t, fmt.Sprint(byTest, byProfile, err), "map[p.A:4 p.B:2] map[clean:4 host:1] <nil>")
}

func TestHistoryChoosesTests(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	begin(t, s, "run", night(3)).arm("clean", "", "!Bé A").finish()
	begin(t, s, "run", night(1)).arm("clean", "", "!A !Bé C_ Cx").finish()
	hunt := begin(t, s, "hunt", night(2))
	hunt.Diagnoses = []*record.Diagnosis{{Failure: record.Case{Case: plugins.Case{Test: "p.D"}, Signature: "d"}}}
	hunt.finish()
	for _, c := range []struct {
		words string
		exact bool
		limit int
		want  string
	}{
		{"", false, 0, "p.Bé@1 p.D@2 p.A@1 +0"}, {"", false, 1, "p.Bé@1 +2"}, {"c_ BÉ", false, 0, "p.Bé@1 p.C_ +0"}, {"%", false, 0, "+0"},
		{"p.Cx p.C p.A", true, 0, "p.Cx p.A@1 +0"}, {"", true, 0, "+0"},
	} {
		h, err := s.History(t.Context(), strings.Fields(c.words), c.exact, c.limit)
		must(t, err)
		got := ""
		for _, test := range h.Tests {
			if got += test.Test; !test.FirstFailed.IsZero() {
				got += fmt.Sprint("@", test.FirstFailed.Day())
			}
			got += " "
		}
		same(t, fmt.Sprint(got, "+", h.More), c.want)
	}
	same(t, history(t, s, "p.A"), "p.A: 2026-03-01 clean 1/1, 2026-03-03 clean 0/1")
}

func TestKilledRunsCountOnceTheyAreOver(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	alive := begin(t, s, "sweep", night(1)).arm("clean", "", "!A").track("a", record.Removed).track("log a", record.Sighted).flush()
	same(t, history(t, s), "")
	alive.kill()
	for range 2 {
		same(t, history(t, s), "p.A: 2026-03-01 clean 1/1 [log a sighted]")
	}
	// With no lock, only age can tell.
	for name, started := range map[string]time.Time{"!Old": night(2), "!Young": time.Now()} {
		g := begin(t, s, "run", started).arm("clean", "", name)
		g.kill()
		must(t, os.Remove(g.w.alive.Path()))
	}
	same(t, history(t, s, "Old", "Young"), "p.Old: 2026-03-02 clean 1/1")
}

func states(t *testing.T, s *Store) (list []string) {
	t.Helper()
	all, err := s.Tracked(t.Context())
	must(t, err)
	for _, f := range all {
		list = append(list, fmt.Sprint(f.Key, " ", f.State, " since ", f.FirstSeen.Day()))
	}
	return list
}

func TestLatestWordStands(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	begin(t, s, "sweep", night(4)).track("a", record.Worse).track("b", record.Known).finish()
	first := begin(t, s, "sweep", night(1)).track("a", record.New).track("b", record.New).track("c", record.New).finish()
	begin(t, s, "sweep", night(2)).track("b", record.Gone).track("c", record.Removed).finish()
	begin(t, s, "sweep", night(3)).track("b", record.New).finish()
	same(t, states(t, s), "[a worse since 1 b known since 3 c removed since 2]")
	all, err := s.Tracked(t.Context())
	must(t, err)
	same(t, all[0].FirstRun+all[0].Recipe, first.ID+"format: 1\n")
}

func TestLastCommitIsOfARunThatDidItsWork(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	last := func() string {
		commit, err := s.LastCommit(t.Context(), "sweep")
		must(t, err)
		return commit
	}
	same(t, last(), "")
	begin(t, s, "sweep", night(2)).finish()
	begin(t, s, "sweep", night(1)).finish()
	begin(t, s, "run", night(3)).finish()
	begin(t, s, "sweep", night(4)).kill()
	failed, stopped := begin(t, s, "sweep", night(5)), begin(t, s, "sweep", night(6))
	failed.Error, stopped.Interrupted = "no toolchain", true
	failed.finish()
	stopped.finish()
	same(t, last(), "c0302")
}
