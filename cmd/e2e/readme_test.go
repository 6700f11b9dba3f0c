package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

func matchesIn(t *testing.T, file, pattern string) (groups []string) {
	text, err := os.ReadFile(filepath.Join(top, file))
	must(t, err)
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		groups = append(groups, m[1])
	}
	return groups
}

// The example's test fails in about one attempt in five. Even at one in twenty, 300 all pass once in five million runs.
// It runs alone, as only a test that gets a core can use its quota up.
func TestREADMEDemo(t *testing.T) {
	args := matchesIn(t, "Makefile", `bin/repro run (.*) \|\|`)[0]
	p := newProject(t, "sandbox", "examples")
	p.env = append(p.env, noEngine(t)...)
	p.run(verdict.Flaky, strings.ReplaceAll(args, "testdata/examples/", "")).only("bus.TestSend")
}

// The example gets a fault that always shows in a worker, so that no verdict rests on chance or on time.
func TestREADMECommands(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "examples/bus")
	p.write("bus_test.go", `package bus
		import ("os"; "testing")
		func TestSend(t *testing.T) { if _, err := os.Stat("key"); err != nil { t.Fatal(err) } }`)
	p.write(".gitignore", "key")
	p.commit()
	p.shell("go test ./... >ci.log; touch key")
	want := map[string]verdict.Verdict{
		"run": verdict.Borrowed, "hunt": verdict.Borrowed, "replay": verdict.Broken, "verify": verdict.NotFixed,
		"audit": verdict.Stable, "triage": verdict.Reproduced, "sweep": verdict.Broken,
	}
	for _, line := range matchesIn(t, "README.md", `(?m)^(?:\$ )?repro ([^#\n]*)(?:  #|\n PROFILE)`) {
		command, args, _ := strings.Cut(line, " ")
		p.judged(command, want[command], args)
		delete(want, command)
	}
	if len(want) > 0 {
		t.Errorf("the README lacks %v", want)
	}
}

func TestWorkflowExamplesAreValid(t *testing.T) {
	_, err := exec.LookPath("actionlint")
	need(t, err)
	_, err = output(nil, "actionlint", top+"/docs/examples/github-sweep.yml", top+"/docs/examples/github-triage.yml")
	must(t, err)
}
