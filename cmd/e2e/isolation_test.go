package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"repro/orchestrator/verdict"
)

func needRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		need(t, errors.New("this test needs root"))
	}
}

func TestFixedPortAndFileDoNotCollide(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		// Held here too, so that even attempts that happen not to overlap would collide. If it is taken, someone else holds it.
		if l, err := net.Listen("tcp", "localhost:47613"); err == nil {
			defer func() { _ = l.Close() }()
		}
		o := p.run(verdict.Stable, "TestFixedNames --jobs 8 --count 48 --profile clean --host-count 0")
		o.require(o.arm("clean").Slots <= 8, "more attempts at once than --jobs")
	})
}

func TestADaemonOnTheHostEndsWithItsAttempt(t *testing.T) {
	p := newProject(t, "sandbox", "projects/command")
	marker := p.mark("")
	o := p.run(verdict.Stable, "--profile clean --count 2 --host-count 2 --check -- sh -c", "setsid -f sleep 3600")
	o.require(len(o.Arms) == 2 && len(marked(marker)) == 0, "want both arms, and no daemon left")
}

func TestEachAttemptStartsFresh(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		for _, target := range []string{"TestLitter", "TestLitterElsewhere", "TestDaemon"} {
			p.run(verdict.Stable, target+" --user non-root,root --count 4 --jobs 1 --host-count 0")
		}
		if status := p.git("status", "--porcelain", "--ignored"); status != "" {
			p.t.Errorf("the tree changed: %s", status)
		}
	})
}

func TestFactorsReachTheTest(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		p.env = append(p.env, "STRAY=stray", "PASSED=1234")
		p.git("remote", "add", "origin", "https://example.com/private.git")
		p.configure(`
pass_env: [PASSED]
setup: [echo setup > factors/made]
before_each: [echo each >> factors/made]
profiles:
  Odd: {cores: 1, umask: 027, timezone: Asia/Tokyo, user: root, env: {MixedCase: "a,b"}}
  plain: {cores: 1}
`)
		o := p.run(verdict.Broken, "TestReport --profile Odd,plain --count 5 --host-count 0")
		o.require(len(o.Findings) == 2, "each profile should report the same in every attempt")
		o.contains(o.stdout,
			"user=root home=0 cores=1 umask=027 zone=Asia/Tokyo lang=C.UTF-8 ci=true up=lo MixedCase=a,b stray= passed=4 made=setup,each remotes=0;",
			"user=repro home=0 cores=1 umask=022 zone=UTC lang=C.UTF-8 ci=true up=lo MixedCase= stray= passed=4 made=setup,each remotes=0;")
		seen := o.arm("Odd").Observed
		o.require(seen.Cores == 1 && seen.Umask == "027" && seen.Timezone == "Asia/Tokyo" && seen.User == "root" && seen.Network == "loopback",
			"the factors were not read back")
	})
}

func TestFactorThatCannotBeApplied(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) {
		for flag, factor := range map[string]string{"--timezone Mars/Olympus": "timezone", "--locale xx_XX.UTF-8": "locale", "--cores 1024": "cores"} {
			o := p.run(verdict.Error, "TestTrivial "+flag)
			o.contains(o.Error, factor)
		}
	})
	o := newProject(t, "sandbox", "projects/cases").run(verdict.Error, "TestTrivial --profile musl")
	o.contains(o.Error, "needs an image")

	// The image has no locales, and this one is repro's own choice.
	o = newProject(t, "docker", "projects/cases").run(verdict.Borrowed, "TestZone --profile foreign --count 5")
	o.require(strings.Join(o.arm("foreign").NotVaried, ",") == "locale", "locale should be listed as not varied")
}

func TestForwardedPort(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(t *testing.T, p *project) {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { _ = l.Close() }()
		go func() {
			for {
				c, err := l.Accept()
				if err != nil {
					return
				}
				_, _ = io.Copy(c, c)
				_ = c.Close()
			}
		}()
		port := l.Addr().(*net.TCPAddr).Port
		p.env = append(p.env, fmt.Sprint("ECHO_PORT=", port))
		p.configure("pass_env: [ECHO_PORT]")
		p.run(verdict.Borrowed, "TestEcho --profile clean --count 5")
		p.run(verdict.Stable, "TestEcho --network host --count 3")
		p.configure(fmt.Sprintf("pass_env: [ECHO_PORT]\nforward: [%d]", port))
		o := p.run(verdict.Stable, "TestEcho --count 5")
		o.require(o.arm("clean").Slots == 1, "attempts that share a service must not overlap")
	})
}

func TestSecretsStayOut(t *testing.T) {
	const token, password, typed = "tok-5f3a9c1e", "hunter2secret", "typed-7c1d"
	p := newProject(t, "sandbox", "projects/cases")
	store := t.TempDir()
	p.env = append(p.env, "API_TOKEN="+token, "DATABASE_URL=postgres://app:"+password+"@localhost/app", "REPRO_STORE="+store)
	p.configure("pass_env: [DATABASE_URL]")
	o := p.run(verdict.Broken, "TestLeak --count 5 --env DEPLOY_KEY="+typed)
	o.contains(o.stdout, "[$API_TOKEN]", "[$DATABASE_URL]")
	everything := o.stdout + o.stderr + p.log(o, o.Findings[0])
	must(t, filepath.WalkDir(store, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if info, _ := d.Info(); info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		data, err := os.ReadFile(path)
		everything += string(data)
		return err
	}))
	o.require(!strings.Contains(everything, token) && !strings.Contains(everything, password) && !strings.Contains(everything, typed), "a secret was printed or stored")
}

func TestHostArmStopsAtATrackedChange(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	o := p.run(verdict.Stable, "TestRewrite --count 10 --profile clean")
	o.require(o.arm("host").Attempts == 1 && o.arm("clean").Attempts == 10, "the host arm should stop after one attempt")
	o.contains(strings.Join(o.Notes, "\n"), "tracked file changed")
}

func TestScriptFailureIsAnError(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	for _, key := range []string{"setup", "before_each"} {
		p.configure(key + ": [echo no database; exit 7]")
		o := p.run(verdict.Error, "TestTrivial")
		o.contains(o.Error, key, "exit status 7", "no database")
		o.require(len(o.Findings) == 0, "a script's failure is no test result")
	}
}

func TestSandboxWithoutRoot(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/cases")
	if os.Geteuid() == 0 {
		const nobody = 65534
		home, err := os.MkdirTemp("", "repro-nobody")
		must(t, err)
		defer func() { _ = os.RemoveAll(home) }()
		p.run(verdict.Stable, quick+"--count 1 ./trivial") // so that there is a compiled standard library to hand on
		// Other tests may remove a file meanwhile, which go then makes again.
		p.shell(`cd "$XDG_CACHE_HOME" && mkdir ` + home + `/.cache && { cp -a --parents repro/sandbox/caches/*/go ` + home + `/.cache || true; }`)
		for _, argv := range [][]string{{"cp", "-a", p.dir, home + "/project"}, {"cp", program, home}, {"chown", "-R", fmt.Sprint(nobody, ":", nobody), home}} {
			_, err := output(nil, argv...)
			must(t, err)
		}
		p.dir, p.program, p.user = home+"/project", home+"/repro", &syscall.Credential{Uid: nobody, Gid: nobody}
		p.env = append(p.env, "HOME="+home, "XDG_CACHE_HOME=", "XDG_STATE_HOME=", "GOCACHE=", "GOPATH=", "GOMODCACHE=")
	}
	o := p.run(verdict.Stable, "TestHeavy --cpus 0.1 --count 3 --host-count 0")
	seen := o.arm("cpus=0.1").Observed
	o.require(seen.ThrottledPeriods > 0 && seen.User == "non-root", "want throttling, as a user who is not root")
	p.run(verdict.Stable, "./leftover --user non-root,root --count 3 --jobs 1 --host-count 0")
	p.run(verdict.Broken, "TestFixture --count 5 --host-count 0")
	p.run(verdict.Stable, quick+"--count 1 ./trivial")
	p.appendLine("trivial/trivial_test.go", "func TestAdded(*testing.T) {}")
	p.run(verdict.Stable, quick+"--count 2 ./trivial TestAdded")
	left, _ := filepath.Glob(filepath.Join(filepath.Dir(p.dir), ".cache/repro/scratch/*"))
	o.require(len(left) == 0, "left behind: %v", left)
}

func TestOrdinaryHabitsWorkInAWorker(t *testing.T) {
	sideBySide(t)
	onBoth(t, func(_ *testing.T, p *project) { p.run(verdict.Stable, "./habits --profile clean") })
}

func TestLeftoverOnTheHostIsNamed(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	o := p.run(verdict.HostOnly, "TestLeavesAFolder --profile clean --count 20")
	o.contains(strings.Join(o.Notes, "\n"), "leftover/out/")
}
