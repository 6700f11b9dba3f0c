package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// planted maps the name of each faulty test to its body.
var planted = map[string]string{
	"Zone":   `if time.Unix(43200, 0).Day() != 1 { t.Fatal("another day") }`,
	"Umask":  `f := t.TempDir() + "/f"; os.WriteFile(f, nil, 0o666); if i, _ := os.Stat(f); i.Mode()&0o002 != 0 { t.Fatal("anyone can write") }`,
	"Root":   `f := t.TempDir() + "/f"; os.WriteFile(f, nil, 0); if _, err := os.ReadFile(f); err == nil { t.Fatal("it can be read") }`,
	"Cores":  `if runtime.NumCPU()/2 == 0 { t.Fatal("no workers") }`,
	"Order":  `if dirty { t.Fatal("polluted") }`,
	"Repeat": `if runs++; runs > 1 { t.Fatal("already registered") }`,
	"Race": `var v atomic.Int32; done := make(chan bool)
		go func() {
			close(done)
			v.Store(1)
		}()
		<-done
		if v.Load() != 1 { t.Fatal("no result") }`,
	"Chance": `if rand.Intn(50) == 0 { t.Fatal("a collision") }`,
}

// plant writes packages of 50 tests: the given faults, and sound ones, of which some use goroutines.
func (p *project) plant(packages int, faults ...string) {
	for n := range packages {
		source := fmt.Sprintf("package part%d\nimport (\"math/rand\"; \"os\"; \"runtime\"; \"sync\"; \"sync/atomic\"; \"testing\"; \"time\")\n", n) +
			"var (dirty bool; runs int; _, _, _, _ = rand.Int, os.Stat, runtime.NumCPU, time.Now)\n"
		count := 50
		for i, name := range faults {
			if i%packages == n {
				source, count = source+fmt.Sprintf("func Test%s(t *testing.T) { %s }\n", name, planted[name]), count-1
			}
		}
		for i := range count {
			body := fmt.Sprintf(`t.Run("case", func(t *testing.T) { if len("x")+%d < 0 { t.Fatal() } })`, i)
			switch {
			case i == 30:
				body = "dirty = true"
			case i%5 == 0:
				body = "var wg sync.WaitGroup; var n atomic.Int32\nfor range 4 { wg.Add(1); go func() { defer wg.Done(); n.Add(1) }() }\nwg.Wait(); if n.Load() != 4 { t.Fatal() }"
			}
			source += fmt.Sprintf("func TestSound%d(t *testing.T) { %s }\n", i, body)
		}
		p.write(fmt.Sprintf("part%d/part_test.go", n), source)
	}
	p.commit()
}

func newPlanted(t testing.TB, packages int, faults ...string) *project {
	p := newProject(t, "sandbox", "projects/races")
	p.shell("git rm -rq */")
	p.plant(packages, faults...)
	return p
}

// states gives each finding of a sweep, also the earlier ones, by the last part of its test's name.
func (o outcome) states() map[string]record.State {
	states := map[string]record.State{}
	for _, t := range o.Earlier {
		states[t.Test[strings.Index(t.Test, ".")+1:]] = t.State
	}
	for _, f := range o.Findings {
		states[f.Test[strings.Index(f.Test, ".")+1:]] = f.State
	}
	return states
}

// Under a steady profile, a sweep ends before its budget does.
const steadySweep = "sweep --format json --budget 30m --timezone Pacific/Chatham --fail-on new"

func (p *project) sweep(code int, want string) outcome {
	p.t.Helper()
	o := p.repro(strings.Fields(steadySweep)...).decoded()
	o.require(o.code == code && fmt.Sprint(o.states()) == "map["+want+"]", "exit %d with %v, want %d with %s", o.code, o.states(), code, want)
	return o
}

func TestSweepTracksFindingsOverNights(t *testing.T) {
	sideBySide(t)
	p := newPlanted(t, 2, "Zone")
	p.write("part1/lost_test.go", "package part1\nimport \"testing\"\nfunc TestLost(t *testing.T) { t.Fatal(\"<b>always</b>\") }\n")
	p.commit()
	first := p.sweep(1, "TestLost:new TestZone:new")
	zone := first.Findings[slices.IndexFunc(first.Findings, func(f verdict.Finding) bool { return f.Test == "part0.TestZone" })]
	first.require(len(zone.Causes) == 1 && zone.Causes[0].Kind == "timezone" && first.Audit != nil, "want the cause, and an audit")
	first.contains(p.log(first, zone), "another day")
	p.judged("replay", verdict.Broken, "--count 5", zone.Recipe)
	p.sweep(0, "TestLost:known TestZone:known")
	page := p.repro("show", "--format", "html")
	page.contains(page.stdout, "&lt;b&gt;always", "part0.TestZone")

	// A skip is no evidence of a fix.
	p.replace("part0/part_test.go", "if time.Unix", "t.Skip(); if time.Unix")
	p.shell("git rm -q part1/lost_test.go")
	p.sweep(0, "TestLost:removed TestZone:known")
	p.replace("part0/part_test.go", "t.Skip(); if time.Unix(43200, 0)", "if time.Unix(43200, 0).UTC()")
	gone := p.sweep(0, "TestZone:gone")
	gone.require(gone.Earlier[0].Passes >= 60, "gone after too few passes")
	history := p.repro("history", "TestZone")
	history.contains(history.stdout, "part0.TestZone", "timezone=Pacific/Chatham", "gone")

	short := p.repro("sweep", "--format", "json", "--budget", "1ms").decoded()
	short.require(short.code == 4, "a sweep with no clean pass must exit 4")
}

func TestASweepClaimsNothingOfWhatItLeftOut(t *testing.T) {
	sideBySide(t)
	p := newPlanted(t, 1, "Zone")
	o := p.judged("sweep", verdict.Flaky, "--timezone Pacific/Chatham --match another.failure --store "+t.TempDir())
	o.require(o.only("part0.TestZone").Unmatched, "want the failure listed apart")

	p.sweep(1, "TestZone:new")
	p.judged("sweep", verdict.Stable, "--timezone Pacific/Chatham --check -- true")
	p.sweep(0, "TestZone:known")
}

func TestShardsSplitTheWorkAndMerge(t *testing.T) {
	sideBySide(t)
	p := newPlanted(t, 1, "Zone")
	dir, found := t.TempDir(), 0
	for _, shard := range []string{"1", "2"} {
		found += len(p.repro(append(strings.Fields(steadySweep), "--shard", shard+"/2", "--store", filepath.Join(dir, shard))...).decoded().Findings)
	}
	merged := p.repro("merge", filepath.Join(dir, "1"), filepath.Join(dir, "2"))
	merged.require(merged.code == 0 && found == 1, "%d shards had the finding", found)
	p.sweep(0, "TestZone:known")
}

// BenchmarkSweep gives a project of 500 tests with 8 faults five minutes, and then a shorter second night.
func BenchmarkSweep(b *testing.B) {
	var faults []string
	for name := range planted {
		faults = append(faults, name)
	}
	slices.Sort(faults)
	p := newPlanted(b, 10, faults...)
	first := p.repro("sweep", "--format", "json", "--budget", "5m").decoded()
	p.shell("sed -i 's/^\\t*close(done)$/defer close(done)/' part*/part_test.go")
	second := p.repro("sweep", "--format", "json", "--budget", "2m").decoded().states()
	for _, f := range first.Findings {
		fmt.Println(f.Summary)
	}
	for test := range first.states() {
		want := record.Known
		if test == "TestRace" {
			want = record.Gone
		}
		if planted[strings.TrimPrefix(test, "Test")] == "" || second[test] != want {
			b.Errorf("%s is sound, or is %s on the second night", test, second[test])
		}
	}
	b.ReportMetric(0, "ns/op")
	if b.ReportMetric(float64(len(first.states())), "found"); len(first.states()) < 7 {
		b.Errorf("found %v", first.states())
	}
}

// It runs alone, and builds first, since only the budget ends such a sweep.
func TestSweepBlamesNoTestForItsInstrumentation(t *testing.T) {
	onlyIfThorough(t)
	p := newProjectIn(t, "sandbox", "projects/jvm-races", "")
	p.shell("git rm -rq src/test")
	p.write("src/test/java/LoaderTest.java", `class LoaderTest { @org.junit.jupiter.api.Test void loadsApart() throws Exception {
		var loader = new java.net.URLClassLoader(new java.net.URL[] {new java.io.File("target/classes").toURI().toURL()}, null);
		var type = loader.loadClass("inflight.Sender");
		type.getMethod("send", String.class).invoke(type.getConstructors()[0].newInstance((Object) null), "a");
	} }`)
	p.commit()
	p.run(verdict.Stable, "--count 1 --host-count 0")
	p.repro("run", "--count", "1", "--host-count", "0", "--delay", "random")
	o := p.judged("sweep", verdict.Stable, "--delay random --budget 60s")
	o.contains(strings.Join(o.Notes, "\n"), "no finding")
}
