package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

func TestInstall(t *testing.T) {
	prefix := filepath.Join(t.TempDir(), "my prefix")
	_, err := output(nil, "make", "-C", top, "install", "PREFIX="+prefix)
	must(t, err)
	p := newProject(t, "sandbox", "projects/go")
	p.program = prefix + "/bin/repro"
	o := p.repro("drivers")
	o.contains(o.stdout, "cargo")
	o.contains(p.shell(`bash -c '. "$0" && complete -p repro' '`+prefix+`/share/bash-completion/completions/repro'`), "repro")
}

func TestAnArchiveNeedsNoGo(t *testing.T) {
	p := newProjectIn(t, "sandbox", "projects/maven", "")
	p.shell("make -C '" + top + "' dist PLATFORMS=linux-" + runtime.GOARCH + " && tar -xzf '" + top + "'/bin/dist/*.tar.gz -C .. && cd '" + top + "/bin/dist' && sha256sum -c SHA256SUMS")
	p.shell("cd ../repro/share && test -s bash-completion/completions/repro -a -s zsh/site-functions/_repro -a -s fish/vendor_completions.d/repro.fish")
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { _, err := os.Stat(dir + "/go"); return err == nil })
	p.program, p.env = p.dir+"/../repro/bin/repro", append(p.env, "PATH="+strings.Join(path, ":"), "XDG_CACHE_HOME="+t.TempDir())
	target, receipts := "SpecimenTest#passes", 2
	if !*thorough { // with no cache, Maven's downloads take long
		p.shell("git rm -rq .")
		target, receipts = "--check -- true", 0
	}
	o := p.run(verdict.Stable, quick+"--count 2 "+target)
	o.require(o.arm("clean").Attempts == 2 && o.arm("clean").TestsRun == receipts, "want both attempts, and %d receipts", receipts)
}
