package golang

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"repro/plugins"
)

// execute stands in for a worker.
func execute(t *testing.T, c plugins.Command) plugins.Result {
	for name, text := range c.Write {
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	r := plugins.Result{Files: map[string][]byte{}}
	for _, name := range c.Collect {
		r.Files[name], _ = os.ReadFile(name)
	}
	if len(c.Argv) > 0 {
		var log bytes.Buffer
		cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stderr = c.Dir, append(os.Environ(), c.Env...), &log
		r.Stdout, _ = cmd.Output()
		r.Log, r.ExitCode = log.Bytes(), cmd.ProcessState.ExitCode()
	}
	return r
}

func buildWithSites(t *testing.T, files map[string]string, args ...string) plugins.Step {
	if runtime.GOOS != "linux" {
		t.Skip("pauses need Linux")
	}
	root, write := t.TempDir(), map[string]string{}
	for name, text := range files {
		write[filepath.Join(root, name)] = text
	}
	execute(t, plugins.Command{Write: write})
	turn := plugins.Turn{Delay: true, BuildArgs: args, Source: root, Layout: plugins.Layout{Root: root, Out: t.TempDir()}}
	for {
		step, err := build(turn, selection{Modules: []module{{Dir: ".", Path: "m", Packages: []pkg{{Dir: ".", Unit: "m"}}}}})
		if err != nil {
			t.Fatal(err)
		}
		if step.Run == nil {
			return step
		}
		turn.State, turn.Last = step.State, new(execute(t, *step.Run))
	}
}

func TestBuildWithSites(t *testing.T) {
	t.Setenv("GOFLAGS", "-covermode=count")
	step := buildWithSites(t, map[string]string{
		"go.mod":     "module m\ngo 1.16\nrequire lib v1.0.0\nreplace lib => ./lib\n",
		"lib/go.mod": "module lib\ngo 1.12\n",
		"lib/lib.go": "package lib\nfunc F() { println() }\n",
		"m.go":       "package m\nimport (_ \"embed\"; \"lib\")\n//go:embed m.go\nvar Own string\nfunc F() { lib.F() }\n",
		"m_test.go":  "package m_test\nimport (\"m\"; \"testing\")\nfunc TestF(t *testing.T) { m.F() }\n",
	}, "-coverpkg", "./...")
	data, _ := os.ReadFile(step.Built.Sites)
	list, _ := plugins.Unpack[[]plugins.Site](data)
	built, _ := plugins.Unpack[template](step.Built.Template)
	if len(built.Binaries) != 1 || len(list) != 2 || list[0].File != "m_test.go" || list[1].File != "lib/lib.go" {
		t.Fatalf("got %v, fault %q, failures %v", list, step.Fault, step.Built.Failures)
	}
	if program, _ := os.ReadFile(built.Binaries[0].Path); !bytes.Contains(program, []byte(plugins.VisitsFile)) {
		t.Error("the overlay was ignored")
	}
}

func TestWhoseFaultABuildIs(t *testing.T) {
	project := func(code string) map[string]string {
		return map[string]string{"go.mod": "module m\ngo 1.21\n", "m_test.go": "package m\n" + code}
	}
	if step := buildWithSites(t, project("func f(__repro int) { println() }")); !strings.Contains(step.Fault, "not with pause sites") {
		t.Errorf("a clash with the runtime's name gave %+v", step)
	}
	if step := buildWithSites(t, project("func f() { g() }")); step.Fault != "" || len(step.Built.Failures) != 1 {
		t.Errorf("broken code gave %+v", step)
	}
	if step := buildWithSites(t, project(""), "-overlay own.json"); !strings.Contains(step.Fault, "takes only one") {
		t.Errorf("a second overlay gave %+v", step)
	}
}

func TestDeadlockReadsAsItsDump(t *testing.T) {
	const stacks = "\n\ngoroutine 1 [chan receive]:\ntesting.tRunner.func1()\n\t/go/testing.go:1 +0x1\n" +
		"\ngoroutine 7 [chan receive]:\nexample.com/m/p.A(0x1)\n\t/src/p/p_test.go:9 +0x1\ntesting.tRunner(0x1)\n\t/go/testing.go:2 +0x1\n" +
		"\ngoroutine 8 [select]:\nexample.com/m/p.B(0x1)\n\t/src/p/p_test.go:19 +0x1\ntesting.tRunner(0x1)\n\t/go/testing.go:2 +0x1\n"
	got := []string{
		parse(t, both+"fatal error: all goroutines are asleep - deadlock!"+stacks, exit(2)),
		parse(t, both+"SIGQUIT: quit"+stacks, plugins.Output{Stopped: plugins.KindHang}),
	}
	if want := "p.A:fail:hang:p.A p.B:fail:hang:p.B"; !slices.Equal(got, []string{want, want}) {
		t.Errorf("got %q", got)
	}
}
