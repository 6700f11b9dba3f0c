package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/verdict"
)

const (
	clusterDir = "/var/tmp/repro-test-cluster"
	// clusterServer is within the cluster's own network.
	clusterServer = "10.244.0.1:6443"
	// shellless is the image that .ci/cluster makes for each pod's namespaces.
	shellless = "repro-test-pause:1"
)

func clusterScript(action string, args ...string) (string, error) {
	env, err := engine()
	if err != nil {
		return "", err
	}
	return output(env, append([]string{top + "/.ci/cluster", action, clusterDir}, args...)...)
}

// ownCluster is set if the tests started the cluster.
var ownCluster bool

var cluster = sync.OnceValue(func() error {
	_, err := clusterScript("run", "true")
	if ownCluster = err != nil; ownCluster {
		_, err = clusterScript("up")
	}
	return err
})

func stopCluster() {
	if ownCluster {
		_, _ = clusterScript("down")
	}
}

// A namespace enforces the restricted Pod Security level, and has the RBAC that repro ships.
type namespace struct {
	t    testing.TB
	name string
}

// kubectl acts as the cluster's administrator, on words that hold no spaces.
func (n namespace) kubectl(args string, more ...string) string {
	n.t.Helper()
	words := []string{"kubectl", "--cache-dir", clusterDir + "/kubectl", "--namespace", n.name}
	out, err := clusterScript("run", append(append(words, strings.Fields(args)...), more...)...)
	must(n.t, err)
	return out
}

func (n namespace) isEmpty() bool { return n.kubectl("get jobs,pods --output name") == "" }

func (n namespace) limit(quota string) {
	n.kubectl("create quota test --hard " + quota)
	eventually(n.t, func() bool { return n.kubectl("get quota --output jsonpath={..status.used}") != "" })
}

// joinCluster gives the project a namespace, and has repro run beside the cluster as the shipped ServiceAccount.
func (p *project) joinCluster(imageName string) {
	needRoot(p.t)
	need(p.t, cluster())
	tag := image(p.t, imageName)
	imaging.Lock()
	_, err := clusterScript("load", tag)
	imaging.Unlock()
	must(p.t, err)
	n, dir := namespace{p.t, "test-" + strings.ToLower(rand.Text()[:8])}, filepath.Dir(p.dir)
	p.write("../namespace.yml", fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}", n.name))
	n.kubectl("create --validate=false -f", dir+"/namespace.yml", "-f", top+"/docs/examples/kubernetes-rbac.yml")
	p.write("../kubeconfig", fmt.Sprintf(`
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: %s/pki/apiserver.crt}}]
users: [{name: repro, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: repro, namespace: %s}}]
current-context: test`, clusterServer, clusterDir, n.kubectl("create token repro --duration 2h"), n.name))
	p.write("../beside", "#!/bin/sh\nexec "+shellquote.Join(top+"/.ci/cluster", "run", clusterDir, "env", "KUBECONFIG="+dir+"/kubeconfig", program)+` "$@"`)
	p.program, p.images, p.namespace = dir+"/beside", fmt.Sprintf("images: {default: %q}\n", tag), n
	must(p.t, os.Chmod(p.program, 0o755))
}

// These share a project, since each has a compile cache of its own.
func TestKubernetes(t *testing.T) {
	sideBySide(t)
	shared := newProject(t, "kubernetes", "projects/cases")
	for _, c := range []struct {
		name string
		test func(*project)
	}{
		{"a pod gets only what is listed", givesOnlyWhatIsListed}, {"a deleted pod", outlivesADeletedPod},
		{"hunts", huntsWithPauses}, {"sweeps", sweeps}, {"kill", leavesNoPod},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := *shared
			p.t, p.namespace.t = t, t
			p.env = append(slices.Clip(p.env), "REPRO_STORE="+t.TempDir())
			defer p.git("reset", "-q", "--hard", p.git("rev-parse", "HEAD"))
			c.test(&p)
		})
	}
}

func givesOnlyWhatIsListed(p *project) {
	p.env = append(p.env, "STRAY=stray", "PASSED=1234")
	p.write("factors/pod_test.go", `package factors
import ("os"; "path/filepath"; "strings"; "testing")
func TestPod(t *testing.T) {
	for _, pattern := range []string{"../ignored/fixture.local", "/var/run/secrets/*"} {
		if found, _ := filepath.Glob(pattern); found != nil { t.Fatal(found) }
	}
	if all := strings.Join(os.Environ(), " "); strings.Contains(all, "KUBE") || strings.Contains(all, "STRAY") { t.Fatal(all) }
	if os.WriteFile("/repro/deps/litter", nil, 0o644) == nil { t.Fatal("dependencies can be written") }
}`)
	p.configure(`
pass_env: [PASSED]
setup: [echo setup > factors/made]
before_each: [echo each >> factors/made]
profiles: {odd: {cores: 1, memory: 200m, umask: 027, timezone: Asia/Tokyo}}`)
	p.write("ignored/fixture.local", "")
	o := p.run(verdict.Broken, "./factors ./leftover --profile odd --count 5 --jobs 1 --host-count 0")
	o.contains(o.only("factors.TestReport").Message,
		"user=repro home=0 cores=1 umask=027 zone=Asia/Tokyo lang=C.UTF-8 ci=true", "stray= passed=4 made=setup,each remotes=0;")
	o.require(o.arm("odd").TestsRun == 5*6 && o.arm("odd").Observed.Memory == 200<<20, "want six tests in each attempt, under the limit")
	o.contains(strings.Join(o.Notes, "\n"), "the network was the cluster's")
	eventually(p.t, p.namespace.isEmpty)
}

func (p *project) startOnCluster(count int) (kill func(), wait func() outcome) {
	cmd, wait := p.start(strings.Fields(fmt.Sprint("run TestSleep --format json --cpus 0.5 --host-count 0 --count ", count))...)
	return func() { _ = cmd.Process.Kill() }, wait
}

func (p *project) awaitAttempts() {
	eventually(p.t, func() bool {
		o := p.repro("show", "--format", "json")
		if o.code != 0 {
			return false
		}
		o = o.decoded()
		o.require(o.Error == "", "the run failed")
		return len(o.Arms) > 0 && o.Arms[0].Attempts > 0
	})
}

func outlivesADeletedPod(p *project) {
	p.env = append(p.env, "REPRO_JOBS=8")
	_, wait := p.startOnCluster(300)
	p.awaitAttempts()
	deleted := p.namespace.kubectl("delete pods --selector repro.owner=slot --wait=false")
	o := wait().decoded()
	arm := o.arm("cpus=0.5")
	o.require(deleted != "" && o.Verdict == verdict.Stable && arm.Attempts == 300 && arm.TestsRun == 300 && arm.Errors > 0, "want 300 results, and a lost attempt")
	o.require(arm.Observed.CPUs == 0.5 && arm.Observed.Throttle == "cgroup", "the quota was not read back")
}

// killed ends repro as kill -9 does, and waits until the cluster has removed what it left.
func (p *project) killed(kill func(), wait func() outcome) {
	kill()
	wait()
	began := time.Now()
	eventually(p.t, p.namespace.isEmpty)
	p.t.Logf("all was gone after %v", time.Since(began))
}

func leavesNoPod(p *project) {
	p.env = append(p.env, "REPRO_JOBS=1") // a pod that is still starting would take its whole lease
	kill, wait := p.startOnCluster(1_000_000)
	p.awaitAttempts()
	if strings.Count(p.namespace.kubectl("get jobs --output jsonpath={..activeDeadlineSeconds}"), "172800") == 0 {
		p.t.Fatal("no Job has a deadline too far off to end it")
	}
	p.killed(kill, wait)
}

func TestKubernetesKillBeforeAPodRuns(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	for name, settings := range map[string]string{"unattached": "", "unscheduled": "kubernetes: {node_selector: {disk: none}}"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "kubernetes", "projects/cases")
			p.configure(settings)
			kill, wait := p.startOnCluster(1_000_000)
			eventually(t, func() bool { return !p.namespace.isEmpty() })
			p.killed(kill, wait)
		})
	}
}

func TestKubernetesSaysWhyAPodCannotRun(t *testing.T) {
	sideBySide(t)
	for name, c := range map[string]struct{ args, settings, quota, want string }{
		"selector":   {settings: "kubernetes: {node_selector: {disk: none}}", want: "didn't match Pod's node affinity/selector"},
		"pull":       {args: "--image " + clusterServer + "/absent:1", want: "pulling the image failed"},
		"shell":      {args: "--image " + shellless, want: "needs sh"},
		"quota":      {quota: "pods=0", want: "exceeded quota"},
		"permission": {args: "--namespace default", want: "lack the permission to create jobs"},
		"dockerfile": {settings: "images: {default: {dockerfile: Dockerfile}}", want: "Push its image"},
		"context":    {args: "--kube-context absent", want: "absent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "kubernetes", "projects/go")
			if strings.HasPrefix(c.settings, "images") {
				p.images = ""
			}
			p.configure(c.settings)
			if c.quota != "" {
				p.namespace.limit(c.quota)
			}
			o := p.run(verdict.Error, quick+c.args)
			o.contains(o.Error, c.want)
			eventually(t, p.namespace.isEmpty)
		})
	}
}

func TestKubernetesDoctor(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "kubernetes", "projects/go")
	o := p.repro("doctor")
	o.require(o.code == 0, "the shipped RBAC should do")
	p.images = "images: {default: '" + clusterServer + "/absent:1'}\n"
	p.configure("")
	o = p.repro("doctor", "--format", "json")
	o.require(o.code == 4 && strings.Contains(o.stdout, "pulling the image failed"), "want a pod to be tried")
	p.namespace.kubectl("patch role repro --type json --patch", `[{"op": "remove", "path": "/rules/2"}]`)
	eventually(t, func() bool { o = p.repro("doctor", "--format", "json"); return strings.Contains(o.stdout, "lack") })
	o.contains(o.stdout, "permission to get pods/attach, create pods/attach\\n")
	// The server checks the example against its schema, and warns of a pod that the namespace would refuse.
	p.namespace.kubectl("label namespace", p.namespace.name, "pod-security.kubernetes.io/warn=restricted")
	p.namespace.kubectl("create --dry-run=server --warnings-as-errors -f", top+"/docs/examples/kubernetes-sweep.yml")
}

func TestKubernetesTakesTurnsUnderAQuota(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProject(t, "kubernetes", "projects/cases")
	p.namespace.limit("pods=2")
	o := p.run(verdict.Stable, "TestSleep --cpus 0.5,1,1.5 --count 10 --host-count 0")
	o.require(len(o.Arms) == 3 && o.Arms[0].TestsRun+o.Arms[1].TestsRun+o.Arms[2].TestsRun == 30, "want every attempt of three arms")
	p.hunt(verdict.Flaky, ample+"./order TestVictim --host-count 0")
}

func TestKubernetesRefusesRoot(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	o := newProject(t, "kubernetes", "projects/go").run(verdict.Error, "TestPasses --user root --host-count 0")
	o.contains(o.Error, "user cannot be applied")
}

func huntsWithPauses(p *project) {
	if !*thorough {
		p.run(verdict.Stable, "TestTrivial --stall random --count 10 --host-count 0")
		return
	}
	must(p.t, os.CopyFS(p.dir+"/earlydone", os.DirFS(top+"/testdata/projects/races/earlydone")))
	p.commit()
	found := p.hunt(verdict.Flaky, ample+"./earlydone TestRace --host-count 0")
	found.require(p.inWindow(found.only("earlydone.TestRace")), "want a line in the window")
	// A stall holds a thread at a system call, so its race needs one in the window.
	p.write("saved/saved_test.go", `package saved
		import ("os"; "testing"; "time")
		func TestSaved(t *testing.T) {
			name := t.TempDir() + "/state"
			go os.WriteFile(name, []byte("whole"), 0o644)
			time.Sleep(30 * time.Millisecond)
			if text, _ := os.ReadFile(name); string(text) != "whole" { t.Fatal("not saved") }
		}`)
	p.commit()
	found = p.hunt(verdict.Flaky, ample+"./saved TestSaved --host-count 0 --delay off")
	causes := found.only("saved.TestSaved").Causes
	found.require(len(causes) > 0 && causes[0].Kind == "stall", "want a stall as the cause")
}

func sweeps(p *project) {
	p.shell("git rm -rq --ignore-unmatch */ && git clean -fdxq && sed -i 's/^go .*/go 1.22/' go.mod")
	p.plant(1, "Zone")
	first := p.sweep(1, "TestZone:new")
	causes := first.Findings[0].Causes
	first.require(len(causes) == 1 && causes[0].Kind == "timezone", "want the cause")
	if *thorough {
		p.sweep(0, "TestZone:known")
	}
}
