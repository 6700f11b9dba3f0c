package e2e

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// hunt runs `repro hunt` with arguments that hold no spaces, and requires a verdict and its exit code.
func (p *project) hunt(want verdict.Verdict, args string, more ...string) outcome {
	p.t.Helper()
	return p.judged("hunt", want, args, more...)
}

// cause requires one finding, whose causes are exactly these: a kind, and then a part of its name, for each.
func (o outcome) cause(kindsAndNames ...string) verdict.Finding {
	o.t.Helper()
	o.require(len(o.Findings) == 1 && len(o.Findings[0].Causes) == len(kindsAndNames)/2, "want one finding, with the causes %q", kindsAndNames)
	f := o.Findings[0]
	for i, c := range f.Causes {
		o.require(c.Kind == kindsAndNames[2*i] && strings.Contains(c.Name, kindsAndNames[2*i+1]), "want the causes %q", kindsAndNames)
	}
	o.require(f.Mend != "" || len(f.Causes) == 0, "no mend")
	return f
}

func onBothWith(t *testing.T, from string, test func(*testing.T, *project)) {
	for _, backend := range []string{"docker", "sandbox"} {
		t.Run(backend, func(t *testing.T) { test(t, newProject(t, backend, from)) })
	}
}

// moveHome gives the developer a HOME of their own, from which the go command still finds its caches.
func (p *project) moveHome() string {
	home := p.t.TempDir()
	for _, name := range []string{"GOMODCACHE", "GOENV"} {
		p.env = append(p.env, name+"="+p.shell("go env "+name))
	}
	p.env = append(p.env, "HOME="+home)
	return home
}

func TestHuntNamesWhatIsBorrowed(t *testing.T) {
	sideBySide(t)
	onBothWith(t, "projects/borrowers", func(t *testing.T, p *project) {
		const value = "antarctica-south"
		service, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { _ = service.Close() }()
		port := fmt.Sprint(service.Addr().(*net.TCPAddr).Port)
		p.write("needs/port", port)
		p.commit()
		for _, name := range []string{"needs/cache/0/optional.bin", "needs/cache/7/golden.bin", "needs/cache/7/other.bin", "needs/scratch/out.txt", "../sibling/schema.json"} {
			p.write(name, "private content")
		}
		home := p.moveHome()
		p.shell(`mkdir -p ~/.config/app ~/bin && printf ` + value + ` > ~/.config/app/region && printf '#!/bin/sh\n' > ~/bin/frobnicate && chmod +x ~/bin/*`)
		p.shell(`mkdir -p ~/lib needs/cache/many && touch ~/lib/data && printf '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/data"' > ~/lib/cli && chmod +x ~/lib/cli && ln -s ../lib/cli ~/bin/linked`)
		p.shell(`cd needs/cache/many && touch a b c d e f g h i j k l m n o p q r s t`)
		p.env = append(p.env, "APP_REGION="+value, "PATH="+os.Getenv("PATH")+":"+home+"/bin")
		for i := range 100 {
			p.env = append(p.env, fmt.Sprintf("NOISE_%d=value-%[1]d", i))
		}
		before := p.shell("git status --short --ignored; find ~/.config/app ~/bin needs/cache -type f | sort | xargs cksum")

		p.hunt(verdict.Borrowed, "./needs TestFixture").cause("file", "needs/cache/7/golden.bin")
		p.hunt(verdict.Borrowed, "./needs TestProgram").cause("tool", "frobnicate")
		p.hunt(verdict.Borrowed, "./needs TestService").cause("network", "localhost:"+port)
		both := p.hunt(verdict.Borrowed, "./needs TestVariableAndHome")
		both.cause("env", "APP_REGION", "file", "~/.config/app/region")
		said := both.stdout + both.stderr
		if p.backend == "sandbox" {
			p.hunt(verdict.Borrowed, "./needs TestListing").cause("file", "needs/cache/7/golden.bin")
			folder := p.hunt(verdict.Borrowed, "./needs TestFolder")
			folder.require(folder.cause("file", "").Causes[0].Name == "needs/scratch", "want the folder, and not what the test writes there")
			p.hunt(verdict.Borrowed, "./needs TestSibling").cause("file", "../sibling/schema.json")
			p.hunt(verdict.Borrowed, "./needs TestManyFiles").cause("file", "needs/cache/many")
			p.hunt(verdict.Borrowed, "./needs TestLinkedProgram").cause("tool", "linked")
			p.hunt(verdict.Borrowed, "./needs TestNamedAfterAValue").cause("env", "APP_REGION")
			two := p.hunt(verdict.Broken, "./needs TestFailsInTwoWays")
			two.require(len(two.Findings) == 2, "want both failures")
			two.contains(two.stdout, "a real bug", `"name": "needs/cache/7/golden.bin"`)
			p.hunt(verdict.Borrowed, "./needs TestPlatform").cause("platform", "")
			p.hunt(verdict.Hollow, "./needs TestSkipsWithoutAVariable").cause("env", "APP_REGION")
			disliked := p.hunt(verdict.HostOnly, "./needs TestDislikesAVariable")
			refused := p.repro("replay", disliked.cause("env", "APP_REGION").Recipe)
			refused.require(refused.code == 2 && strings.Contains(refused.stderr, "--host-count"), "a recipe ran on the host unasked")
			said += disliked.stdout + disliked.stderr
		}
		must(t, filepath.WalkDir(filepath.Join(filepath.Dir(p.dir), "repro"), func(path string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path)
			said += string(data)
			return err
		}))
		if strings.Contains(said, value) || strings.Contains(said, "private content") || !strings.Contains(said, "recipe: 1") {
			t.Error("a value or a file's content is in the output, a recipe or the store")
		}
		if after := p.shell("git status --short --ignored; find ~/.config/app ~/bin needs/cache -type f | sort | xargs cksum"); after != before {
			t.Errorf("the user's files changed from\n%s\nto\n%s", before, after)
		}
	})
}

func TestHuntKeepsASuitesFailuresApart(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/borrowers")
	p.write("two/a/a_test.go", "package a\nimport (\"os\"; \"testing\")\nfunc TestA(t *testing.T) { if os.Getenv(\"APP\") == \"\" { t.Fatal(1) } }\n")
	p.write("two/z/z_test.go", "package z\nimport (\"os\"; \"testing\")\nfunc TestZ(*testing.T) {}\n"+
		"func TestMain(m *testing.M) { if _, err := os.Stat(\"z.local\"); err != nil { os.Exit(1) }; m.Run() }\n")
	p.commit()
	p.write("two/z/z.local", "")
	p.env = append(p.env, "APP=1")
	o := p.hunt(verdict.Borrowed, "./two/...")
	o.require(len(o.Findings) == 2, "want two findings")
	for i, want := range []string{"APP", "two/z/z.local"} {
		o.require(len(o.Findings[i].Causes) == 1 && o.Findings[i].Causes[0].Name == want, "want the cause %s", want)
	}
}

func TestHuntNamesAFileThatTheBuildNeeds(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/borrowers")
	p.write("embedded/table.local", "1 2 3")
	p.write("embedded/other.local", "")
	p.hunt(verdict.Borrowed, "./embedded TestTable").cause("file", "embedded/table.local")
}

func TestHuntNamesASetting(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/borrowers")
	p.env = append(p.env, "TZ=UTC", "LANG=C.UTF-8")
	p.hunt(verdict.Borrowed, "./settings TestZone").cause("timezone", "/")
	p.hunt(verdict.Borrowed, "./settings TestLocale").cause("locale", "tr_TR")
	p.hunt(verdict.Flaky, "./settings TestUmask --host-count 0").cause("umask", "000")
	p.hunt(verdict.Flaky, "./settings TestRoot --host-count 0").cause("user", "root")
	if os.Geteuid() == 0 {
		p.hunt(verdict.HostOnly, "./settings TestRoot").cause("user", "root")
	}
	if runtime.NumCPU() > 1 {
		p.hunt(verdict.Borrowed, "./settings TestCores").cause("cores", "1")
	}
	p.hunt(verdict.Broken, "./settings TestBroken").cause()
	if !*thorough {
		return
	}
	sound := p.hunt(verdict.Stable, "./settings TestSound")
	sound.contains(strings.Join(sound.Notes, "\n"), "Pacific/Kiritimati", "user=root", "shuffled", "repeat")
}

func TestHuntNamesALibc(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	p := newProject(t, "docker", "projects/cases")
	p.images = fmt.Sprintf("images: {default: %q, musl: %q}\n", image(t, "go"), image(t, "go-musl"))
	p.configure("")
	p.hunt(verdict.Borrowed, "./glibc TestVersion").cause("libc", "musl")
}

// writePolluted makes a package of 500 tests, of which a late one pollutes the first at a given rate.
func (p *project) writePolluted(rate float64) {
	source := "package many\nimport (\"math/rand\"; \"testing\")\nvar dirty bool\nfunc TestVictim(t *testing.T) { if dirty { t.Fatal(\"polluted\") } }\n"
	for i := range 499 {
		source += fmt.Sprintf("func TestNumber%d(t *testing.T) { dirty = dirty || %v && rand.Float64() < %v }\n", i, i == 321, rate)
	}
	p.write("many/many_test.go", source)
	p.commit()
}

func TestHuntNamesState(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/borrowers")
	p.hunt(verdict.Flaky, "./state TestOnlyOnce").cause("repeat", "2")
	p.hunt(verdict.Flaky, "./state TestDepends").cause("order", "state.TestSetsUp")
	left := p.hunt(verdict.Flaky, "./state TestLeavesALock --host-count 0").cause("leftover", "state/lock.local")
	p.judged("replay", verdict.Broken, "--count 5", left.Recipe)
	p.writePolluted(1)
	polluted := p.hunt(verdict.Flaky, "./many TestVictim").cause("order", "many.TestNumber321")
	p.judged("replay", verdict.Broken, "--count 5", polluted.Recipe).only("many.TestVictim")
	p.hunt(verdict.Flaky, "./many").cause("order", "many.TestNumber321")
	if *thorough { // the search leaves one such hunt in 200 unconfirmed
		p.writePolluted(0.5)
		p.hunt(verdict.Flaky, "./many TestVictim").cause("order", "many.TestNumber321")
	}
}

func TestReplay(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/borrowers")
	p.shell(`sed -i 's/it is day/uncommitted day/' settings/settings_test.go`)
	file := filepath.Join(t.TempDir(), "zone.yaml")
	found := p.hunt(verdict.Flaky, "./settings TestZone --host-count 0 --out "+file).cause("timezone", "/")

	other := *p
	other.dir = filepath.Join(t.TempDir(), "clone")
	p.git("clone", "-q", ".", other.dir)
	other.shell("git rm -rq settings")
	other.commit()
	again := other.judged("replay", verdict.Broken, "--count 5", file)
	again.require(again.only("settings.TestZone").Signature == found.Signature, "another failure")
	again.contains(again.Findings[0].Message, "uncommitted day")
	again.require(other.git("status", "--short") == "", "the clone changed")

	other.judged("replay", verdict.Stable, "--count 5 --timezone UTC", file)
	kept := p.repro("hunt", "./settings", "TestZone", "--out", "go.mod")
	kept.require(kept.code == 2 && strings.Contains(p.shell("cat go.mod"), "module"), "--out replaced another file")

	shell := other.command("replay", file, "--shell")
	shell.Stdin = strings.NewReader("echo zone=$TZ; repro-test; echo status=$?\n")
	out, err := shell.CombinedOutput()
	must(t, err)
	again.contains(string(out), "zone="+found.Causes[0].Name, "uncommitted day", "status=1")
	again.contains(other.shell(fmt.Sprintf(`printf 'tty\nexit\n' | script -qec '%s replay %s --shell' /dev/null`, program, file)), "/dev/pts/0")

	data, err := os.ReadFile(file)
	must(t, err)
	text := string(data)
	other.write("../saved.yaml", "\ufeff"+strings.ReplaceAll(strings.Replace(text, "driver:", "Driver:", 1), "\n", "\r\n"))
	other.judged("replay", verdict.Broken, "--count 5 ../saved.yaml")
	for want, damaged := range map[string]string{
		"cut short": text[:strings.LastIndex(text, "failed:")], "not a usable recipe": "\x00\x01", "format 9": strings.Replace(text, "recipe: 1", "recipe: 9", 1),
		"is not in this repository": strings.Replace(text, p.git("rev-parse", "HEAD"), strings.Repeat("a", 40), 1),
		"does not apply":            strings.Replace(text, "it is day", "it was day", 1), "pass_env": text + "pass_env: [HOME]\n",
		"--network host": strings.Replace(text, "profile:\n", "profile:\n  network: host\n", 1),
	} {
		other.write("../damaged.yaml", damaged)
		o := other.repro("replay", "../damaged.yaml")
		o.require(o.code == 2 && strings.Contains(o.stderr, want), "want exit 2 and %q", want)
	}
}

func TestHuntBlamesNoTestForAnothersCrash(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "sandbox", "projects/races")
	p.write("crash/crash_test.go", `package crash
import ("os"; "testing")
func TestCrashes(t *testing.T) { panic("not the target's doing") }
func TestOwn(t *testing.T) { if os.Getenv("TZ") == "Europe/Berlin" { t.Fatal("its own fault") } }
`)
	p.commit()
	o := p.hunt(verdict.Flaky, ample+"./crash TestOwn --host-count 0")
	o.contains(o.only("crash.TestOwn").Summary, "Europe/Berlin")
	o.contains(strings.Join(o.Notes, "\n"), "outside crash.TestOwn", "not the target's doing")
}
