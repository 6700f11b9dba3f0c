package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"repro/orchestrator/verdict"
)

// A project is a git repository to run repro in.
type project struct {
	t       testing.TB
	dir     string
	backend string
	env     []string
	program string
	user    *syscall.Credential
	images  string // the images key of its repro.yaml

	namespace namespace // on Kubernetes
}

var sandboxWorks = sync.OnceValue(func() error {
	_, err := output([]string{"DOCKER_HOST=unix://" + scratch + "/none.sock"}, program, "-C", scratch, "doctor", "--backend", "sandbox")
	return err
})

func onBoth(t *testing.T, test func(*testing.T, *project)) {
	for _, backend := range []string{"docker", "sandbox"} {
		t.Run(backend, func(t *testing.T) { test(t, newProject(t, backend, "projects/cases")) })
	}
}

// newProject commits a copy of a folder of testdata, to run in the Go image.
func newProject(t testing.TB, backend, from string) *project {
	t.Helper()
	return newProjectIn(t, backend, from, "go")
}

// newProjectIn is newProject for any of the images that .ci/images makes.
func newProjectIn(t testing.TB, backend, from, imageName string) *project {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &project{t: t, dir: filepath.Join(parent, "my project"), backend: backend, program: program}
	p.env = []string{"XDG_STATE_HOME=" + parent, "REPRO_BACKEND=" + backend}
	must(t, os.CopyFS(p.dir, os.DirFS(filepath.Join(top, "testdata", from))))
	p.git("init", "-q")
	switch backend {
	case "kubernetes":
		p.joinCluster(imageName)
	case "docker":
		env, err := engine()
		need(t, err)
		p.env, p.images = append(p.env, env...), fmt.Sprintf("images: {default: %q}\n", image(t, imageName))
	default:
		need(t, sandboxWorks())
	}
	p.configure("")
	return p
}

func (p *project) git(args ...string) string {
	p.t.Helper()
	out, err := output(nil, append([]string{"git", "-C", p.dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "-c", "gc.auto=0"}, args...)...)
	must(p.t, err)
	return out
}

// shell runs a developer's own command in the project.
func (p *project) shell(line string) string {
	p.t.Helper()
	out, err := output(p.env, "sh", "-c", `cd "$0" && `+line, p.dir)
	must(p.t, err)
	return out
}

func (p *project) write(name, text string) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	must(p.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
}

func (p *project) appendLine(name, line string) {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	must(p.t, err)
	p.write(name, fmt.Sprintln(string(text)+line))
}

func (p *project) commit() {
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", "change")
}

func (p *project) configure(yaml string) {
	p.write("repro.yaml", p.images+yaml)
	p.commit()
}

func (p *project) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, p.program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // it then says where it hangs
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, append(os.Environ(), p.env...), &syscall.SysProcAttr{Credential: p.user, Setpgid: true}
	return cmd
}

// An outcome is how one command ended.
type outcome struct {
	verdict.Result
	t              testing.TB
	code           int
	stdout, stderr string
}

func (p *project) repro(args ...string) outcome {
	p.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	return outcome{t: p.t, code: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

func (o outcome) decoded() outcome {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &o.Result); err != nil {
		o.t.Fatalf("exit %d with no JSON: %v\n%s%s", o.code, err, o.stdout, o.stderr)
	}
	return o
}

// run runs `repro run` with arguments that hold no spaces, and requires a verdict and its exit code.
func (p *project) run(want verdict.Verdict, args string, more ...string) outcome {
	p.t.Helper()
	return p.judged("run", want, args, more...)
}

// judged is run for any command that ends with a verdict.
func (p *project) judged(command string, want verdict.Verdict, args string, more ...string) outcome {
	p.t.Helper()
	o := p.repro(append(append([]string{command, "--format", "json"}, strings.Fields(args)...), more...)...).decoded()
	code, ok := map[verdict.Verdict]int{verdict.Stable: 0, verdict.Fixed: 0, verdict.Hollow: 3, verdict.Error: 4, verdict.Inconclusive: 4}[want]
	if !ok {
		code = 1
	}
	o.require(o.Verdict == want && o.code == code, "repro %s %s: %s with exit %d, want %s with %d", command, args, o.Verdict, o.code, want, code)
	o.require(strings.HasPrefix(o.Next, "repro "), "no next command")
	return o
}

func (o outcome) require(ok bool, format string, args ...any) {
	o.t.Helper()
	if !ok {
		o.t.Fatalf("%s\n%s%s", fmt.Sprintf(format, args...), o.stdout, o.stderr)
	}
}

func (o outcome) contains(text string, parts ...string) {
	o.t.Helper()
	for _, part := range parts {
		o.require(strings.Contains(text, part), "%q lacks %q", text, part)
	}
}

func (o outcome) arm(profile string) verdict.Arm {
	o.t.Helper()
	for _, a := range o.Arms {
		if a.Profile == profile {
			return a
		}
	}
	o.require(false, "no arm %s", profile)
	return verdict.Arm{}
}

// only returns the one finding, which must be about test.
func (o outcome) only(test string) verdict.Finding {
	o.t.Helper()
	o.require(len(o.Findings) == 1 && o.Findings[0].Test == test, "want one finding, for %s", test)
	return o.Findings[0]
}

// log returns what the finding's own command prints.
func (p *project) log(o outcome, f verdict.Finding) string {
	p.t.Helper()
	shown := p.repro(strings.Fields(f.Log)[1:]...)
	o.require(shown.code == 0, "%s: %s", f.Log, shown.stderr)
	return shown.stdout
}
