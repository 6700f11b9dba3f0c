package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// corpus lists the packages of testdata/projects/races.
func corpus(t testing.TB) (names []string) {
	twins, err := filepath.Glob(top + "/testdata/projects/races/*/fixed")
	must(t, err)
	for _, twin := range twins {
		names = append(names, filepath.Base(filepath.Dir(twin)))
	}
	return names
}

// mend puts a race's fixed twin into the working tree.
func (p *project) mend(race string) {
	p.shell(`cd ` + race + ` && for f in fixed/*.txt; do cp "$f" "$(basename "$f" .txt)"; done`)
}

// inWindow reports whether a finding names a line that the corpus marks as part of the race.
func (p *project) inWindow(f verdict.Finding) bool {
	for _, c := range f.Causes {
		file, number, _ := strings.Cut(c.Name, ":")
		text, _ := os.ReadFile(filepath.Join(p.dir, file))
		if n, err := strconv.Atoi(number); c.Kind == "delay" && err == nil && strings.HasSuffix(strings.Split(string(text), "\n")[n-1], "// window") {
			return true
		}
	}
	return false
}

func TestHuntPointsAtARaceAndVerifiesItsFix(t *testing.T) {
	sideBySide(t)
	onBothWith(t, "projects/races", func(t *testing.T, p *project) {
		const code, test = "earlydone/earlydone.go", "earlydone/earlydone_test.go"
		found := p.hunt(verdict.Flaky, ample+"./earlydone TestRace --host-count 0")
		f := found.only("earlydone.TestRace")
		found.require(p.inWindow(f) && f.Plain != nil && strings.HasSuffix(f.Causes[0].Source, "// window"), "want a line in the window, with its source and the plain rate")
		found.require(p.git("status", "--short") == "", "the user's files changed")
		p.mend("earlydone")
		p.env = append(p.env, "REPRO_REV=HEAD") // which verify must not take for the working tree
		fixed := p.judged("verify", verdict.Fixed, "", f.Recipe)
		fixed.require(fixed.Verification.Passed >= 60 && fixed.Verification.Control.Failed > 0 && fixed.Arms[0].TestsRun >= 60, "want a failing control and 60 passes")
		if p.backend != "sandbox" {
			return
		}
		short := p.judged("verify", verdict.Inconclusive, "--budget 1ms", f.Recipe)
		short.contains(short.Summary, "would need 60")
		for _, c := range []struct {
			want verdict.Verdict
			edit string
		}{
			{verdict.NotFixed, `sed -i '1i // Moved\n// down.' ` + code},
			{verdict.NotFixed, `sed -i 's/want 42/and it should be 42/' ` + test},
			{verdict.NotFixed, `sed -i 's/^\t*close(f.done).*/f.finish(value)/; /f.value.Store/d; $a func (f *Future) finish(v int64) { close(f.done); f.value.Store(v) }' ` + code},
			{verdict.Hollow, `sed -i s/TestRace/TestResult/ ` + test},
			{verdict.Hollow, `sed -i 's/^func TestRace.*/&t.Skip()/' ` + test},
			{verdict.Inconclusive, `cp earlydone/fixed/* ` + code + ` && sed -i s/Start/Begin/ earlydone/*.go`},
		} {
			p.shell("git checkout -q . && " + c.edit)
			p.judged("verify", c.want, "", f.Recipe)
		}

		// A recipe for code that is already fixed has a silent control.
		old := p.git("rev-parse", "HEAD")
		p.shell("git checkout -q .")
		p.mend("earlydone")
		p.commit()
		text, err := os.ReadFile(f.Recipe)
		must(t, err)
		p.write("../silent.yaml", strings.Replace(string(text), old, p.git("rev-parse", "HEAD"), 1))
		silent := p.judged("verify", verdict.Inconclusive, "../silent.yaml")
		silent.contains(silent.Summary, "0 of", "would need 60")
	})
}

func TestHuntSaysThatAPauseOutlastsATimeLimit(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/races")
	p.write("limit/limit_test.go", `package limit
import ("testing"; "time")
func TestLimit(t *testing.T) {
	done := make(chan bool)
	go func() {
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(40 * time.Millisecond):
		t.Fatal("too slow")
	}
}
`)
	p.commit()
	o := p.hunt(verdict.Flaky, ample+"./limit TestLimit --host-count 0")
	o.contains(o.only("limit.TestLimit").Limit, "time limit shorter")
}

func TestHuntStallsAnyLanguage(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/stall-python", "python")
	found := p.hunt(verdict.Flaky, ample+"--host-count 0", stallRaces["stall-python"][0])
	f := found.Findings[0]
	found.require(len(f.Causes) > 0 && f.Causes[0].Kind == "stall", "want a stall as the cause")
}

func TestStallsNeedNoCapability(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "docker", "projects/cases")
	o := p.run(verdict.Stable, "TestTrivial --stall random --count 30 --host-count 0")
	made := false
	for n := 1; n <= 30 && !made; n++ {
		made = strings.Contains(p.repro("show", "--attempt", strconv.Itoa(n)).stdout, "Its pauses: ")
	}
	o.require(made, "no attempt was held")
}

func TestHuntCallsNoFixedTwinFlaky(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/races")
	for _, race := range corpus(t) {
		p.mend(race)
	}
	for _, race := range corpus(t) {
		p.hunt(verdict.Stable, "./"+race+" TestRace")
	}
}
