package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"repro/orchestrator/verdict"
)

func TestMonorepo(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	p := newProject(t, "sandbox", "examples")
	p.useGradle("shared")
	for dir, specimen := range map[string]string{"server": "gradle", "web": "vitest"} {
		must(t, os.CopyFS(filepath.Join(p.dir, dir), os.DirFS(filepath.Join(top, "testdata/projects", specimen))))
	}
	must(t, os.RemoveAll(filepath.Join(p.dir, "bus")))
	p.write("server/pom.xml", "<project/>")
	p.commit()
	o := p.run(verdict.Broken, quick+"--count 5")
	ran := map[string]int{}
	for _, a := range o.Arms {
		ran[a.Driver+" in "+a.Project] = a.TestsRun / a.Attempts
	}
	o.require(len(o.Arms) == 2 && ran["gradle in server"] == 8 && ran["vitest in web"] == 9, "want both counts, and got %v", ran)
	o.contains(p.repro("show").stdout, "server (gradle)", "web (vitest)", "--driver maven")
}
