package maven

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm"
)

// A module is one of a reactor, as extension/Watcher.java saw it. Its execution has no plugin's parameters.
type module struct {
	execution
	Selected    bool // -pl did not leave it out
	SourceRoots []string
	Options     []string
	Planned     []execution

	ran      []execution
	compiled bool // the audited command compiled its tests
	listable bool // that command or repro's own did
	watched  bool // the audited command's Maven had it in its reactor
}

type reactor []*module

func (r reactor) at(basedir string) *module {
	if i := slices.IndexFunc(r, func(m *module) bool { return m.Basedir == basedir }); i >= 0 {
		return r[i]
	}
	return nil
}

// read adds the records in a folder. watched is false for those of repro's own command.
func (r *reactor) read(dir string, watched bool) error {
	files, _ := os.ReadDir(dir) // there is none if nothing ran
	for _, file := range files {
		var record struct {
			Modules       []*module
			Ran, Compiled execution
		}
		data, err := os.ReadFile(path.Join(dir, file.Name()))
		if err = cmp.Or(err, json.Unmarshal(data, &record)); err != nil {
			return fmt.Errorf("read what Maven did: %w", err)
		}
		for _, m := range record.Modules {
			if known := r.at(m.Basedir); known == nil {
				m.watched, *r = watched, append(*r, m)
			} else if watched { // a script may start Maven more than once
				known.Selected, known.Planned, known.Options, known.UserProperties = known.Selected || m.Selected, m.Planned, m.Options, m.UserProperties
			}
		}
		if m := r.at(record.Ran.Basedir); m != nil && watched {
			m.ran = append(m.ran, record.Ran)
		}
		if m := r.at(record.Compiled.Basedir); m != nil {
			m.Dependencies, m.listable, m.compiled = record.Compiled.Dependencies, true, m.compiled || watched
		}
	}
	return nil
}

// home is the module's folder, relative to the repository.
func (m *module) home(root string) string {
	rel, _ := filepath.Rel(root, m.Basedir)
	return rel
}

// sourceDirs has the usual folders of other languages too, which their plugins need not tell Maven about.
func (m *module) sourceDirs() []string {
	dirs := slices.Clone(m.SourceRoots)
	for _, language := range []string{"java", "kotlin", "groovy", "scala"} {
		dirs = append(dirs, path.Join(m.Basedir, "src/test", language))
	}
	return plugins.Set(dirs)
}

// executions returns those that the command reached, and then the others of the POM.
func (m *module) executions() (all []reach) {
	for _, e := range m.ran {
		all = append(all, reach{e, true})
	}
	for _, e := range m.Planned {
		if !slices.ContainsFunc(m.ran, func(r execution) bool { return r.Failsafe == e.Failsafe && (r.ID == e.ID || r.ID == "default-cli") }) {
			e.Dependencies = m.Dependencies
			all = append(all, reach{e.withDefaults(), false})
		}
	}
	if len(all) == 0 { // its packaging has no test phase
		e := m.execution
		e.Phase = "none"
		all = append(all, reach{e.withDefaults(), false})
	}
	return all
}

// withDefaults fills in what Maven would on reaching a planned execution.
func (e execution) withDefaults() execution {
	plugin, test := strings.ToLower(e.plugin()), e.testProperty()
	on := func(name string) bool { return e.property(name) == "true" }
	heedsSkipTests := !e.Failsafe || !e.atLeast(3, 6)
	e.Test, e.Groups, e.ExcludedGroups = cmp.Or(e.Test, e.property(test)), cmp.Or(e.Groups, e.property("groups")), cmp.Or(e.ExcludedGroups, e.property("excludedGroups"))
	e.Skip, e.SkipTests, e.SkipITs = e.Skip || on("maven.test.skip"), e.SkipTests || heedsSkipTests && on("skipTests"), e.SkipITs || e.Failsafe && on("skipITs")
	e.ReportsDirectory = cmp.Or(e.ReportsDirectory, path.Join(e.Target, plugin+"-reports"))
	for _, dir := range []*string{&e.ReportsDirectory, &e.TestClassesDirectory} {
		if !path.IsAbs(*dir) {
			*dir = path.Join(e.Basedir, *dir)
		}
	}
	return e
}

func (e execution) plugin() string {
	if e.Failsafe {
		return "Failsafe"
	}
	return "Surefire"
}

func (e execution) testProperty() string {
	if e.Failsafe {
		return "it.test"
	}
	return "test"
}

// atLeast compares the plugin's version. One that is not known counts as new.
func (e execution) atLeast(major, minor int) bool {
	var has [2]int
	_, err := fmt.Sscanf(e.Version, "%d.%d", &has[0], &has[1])
	return err != nil || slices.Compare(has[:], []int{major, minor}) >= 0
}

// asMavenRuns describes the fork with the provider and engines that the plugin would choose, where repro's launcher may do better.
func (e execution) asMavenRuns() jvm.Fork {
	f := e.selection()
	f.ClassPath = append(f.ClassPath, e.PluginJars...)
	has := func(artifact string) bool { return jvm.JarVersion(f.ClassPath, artifact) != "" }
	switch {
	case has("surefire-junit47") || has("surefire-junit4"):
		f.Framework = jvm.JUnit4
	case e.atLeast(3, 0) && has("junit-jupiter-api") && !has("junit-jupiter-engine"), e.atLeast(3, 6):
		// Surefire brings the engines itself.
	case has("junit-platform-surefire-provider"), e.atLeast(2, 22) && (has("junit-platform-engine") || has("junit-jupiter-api")):
		f.Framework = jvm.Platform
	case has("testng"):
		f.Framework = jvm.TestNG
	case has("junit"):
		f.Framework = jvm.JUnit4
	}
	return f
}
