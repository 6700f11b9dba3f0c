package maven

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

// An execution is one of Surefire or Failsafe, as extension/Recorder.java wrote it down.
type execution struct {
	Failsafe, SetUp                   bool
	ID, Module, Basedir               string
	Version, Phase                    string
	Target, Packaged, Output          string
	JavaHome, LocalRepository         string
	ProjectProperties, UserProperties map[string]string
	Dependencies                      [][3]string // group:artifact, scope and file
	PluginJars                        []string    // the names of the plugin's own dependencies
	Provided                          []string

	// The rest are the plugin's parameters.
	Skip, SkipTests, SkipExec, SkipITs, EnableAssertions            bool
	DisableXMLReport                                                bool
	ReuseForks                                                      *bool
	Test, Groups, ExcludedGroups, ArgLine, JVM, ForkMode            string
	Includes, Excludes, IncludesFile, ExcludesFile                  []string
	SystemProperties, SystemPropertiesFile, SystemPropertyVariables map[string]string
	EnvironmentVariables, Properties                                map[string]string
	WorkingDirectory, ReportsDirectory                              string
	TestClassesDirectory, ClassesDirectory                          string
	AdditionalClasspathElements, ClasspathDependencyExcludes        []string
	ClasspathDependencyScopeExclude                                 string
	IncludeJUnit5Engines, ExcludeJUnit5Engines                      []string
	SuiteXMLFiles, DependenciesToScan                               []string
}

// fork describes the JVM that the execution would start. ok is false if it would run no tests.
func (e execution) fork(turn plugins.Turn, sel selection) (f jvm.Fork, ok bool) {
	f = e.selection()
	f.Unit, f.Java, f.Dir = e.Module+":test", cmp.Or(e.JVM, path.Join(e.JavaHome, "bin/java")), e.expand(cmp.Or(e.WorkingDirectory, e.Basedir))
	f.Properties, f.RunsNamed = e.properties(), true
	f.PerClass = e.ReuseForks != nil && !*e.ReuseForks || e.ForkMode == "always" || e.ForkMode == "pertest"
	if e.Failsafe {
		f.Unit = e.Module + ":integration-test"
	}
	if !strings.HasPrefix(e.ID, "default") {
		f.Unit += "@" + e.ID
	}
	f.Home, _ = filepath.Rel(turn.Layout.Root, e.Basedir)
	if e.EnableAssertions {
		f.Args = []string{"-ea"}
	}
	f.Args = append(f.Args, plugins.Words(e.expand(e.ArgLine))...)
	for _, name := range slices.Sorted(maps.Keys(e.EnvironmentVariables)) {
		f.Env = append(f.Env, name+"="+e.EnvironmentVariables[name])
	}
	switch {
	case jvm.JarVersion(f.ClassPath, "junit-platform-launcher") != "":
		f.Framework = jvm.Platform
	case jvm.JarVersion(f.ClassPath, "testng") != "":
		f.Framework = jvm.TestNG
	case jvm.JarVersion(f.ClassPath, "junit") >= "4":
		f.Framework = jvm.JUnit4
	}
	// What the launcher would do differently is left to Maven.
	if e.Failsafe && e.SetUp || f.Framework == "" || len(e.SuiteXMLFiles)+len(e.DependenciesToScan) > 0 ||
		f.Framework == jvm.TestNG && jvm.JarVersion(f.ClassPath, "junit") != "" || // Surefire runs both kinds
		f.Framework == jvm.JUnit4 && strings.ContainsAny(strings.Join(slices.Concat(f.IncludeTags, f.ExcludeTags), ""), " &|!(") {
		f.Delegated = plugins.Pack(e.delegation(turn, sel))
	}
	return f, e.skippedBy() == ""
}

// selection is the part of a fork that decides which tests there are.
func (e execution) selection() jvm.Fork {
	f := jvm.Fork{
		Unit: e.Module, ClassPath: e.classPath(), TestDirs: []string{e.TestClassesDirectory},
		IncludeTags: commaList(e.Groups), ExcludeTags: commaList(e.ExcludedGroups),
		IncludeEngines: e.IncludeJUnit5Engines, ExcludeEngines: e.ExcludeJUnit5Engines, Parameters: jvm.Parameters(e.Properties["configurationParameters"]),
	}
	e.patterns(&f)
	return f
}

// property returns one of the command line's, or else of the POM's.
func (e execution) property(name string) string {
	return cmp.Or(e.UserProperties[name], e.ProjectProperties[name])
}

// skippedBy names the property or parameter that turns the execution off, if one does.
func (e execution) skippedBy() string {
	switch {
	case e.Skip && e.property("maven.test.skip") == "true":
		return "maven.test.skip"
	case e.SkipTests:
		return "skipTests"
	case e.SkipITs:
		return "skipITs"
	case e.SkipExec:
		return "maven.test.skip.exec"
	case e.Skip:
		return "<skip>"
	}
	return ""
}

// scopes lists the dependency scopes that each class path scope takes in.
var scopes = map[string][]string{
	"compile": {"compile", "provided", "system"}, "runtime": {"compile", "runtime"}, "compile+runtime": {"compile", "provided", "system", "runtime"},
	"runtime+system": {"compile", "runtime", "system"}, "test": {"compile", "provided", "system", "runtime", "test"},
}

func (e execution) classPath() []string {
	classes := cmp.Or(e.ClassesDirectory, e.Output)
	if e.Failsafe && e.ClassesDirectory == "" && path.Ext(e.Packaged) == ".jar" {
		classes = e.Packaged
	}
	entries, present := []string{e.TestClassesDirectory, classes}, map[string]bool{}
	artifact := func(file string) string { return path.Dir(path.Dir(file)) } // in a repository, the folder above its versions
	for _, d := range e.Dependencies {
		excluded := slices.ContainsFunc(e.ClasspathDependencyExcludes, func(pattern string) bool {
			ok, _ := path.Match(pattern, d[0])
			return ok
		})
		if !excluded && !slices.Contains(scopes[e.ClasspathDependencyScopeExclude], d[1]) {
			entries, present[artifact(d[2])] = append(entries, d[2]), true
		}
	}
	entries = append(entries, commaList(e.AdditionalClasspathElements...)...)
	for _, file := range e.Provided {
		if !present[artifact(file)] {
			entries, present[artifact(file)] = append(entries, file), true
		}
	}
	return entries
}

func (e execution) properties() map[string]string {
	all := map[string]string{"basedir": e.Basedir, "localRepository": e.LocalRepository, "surefire.test.class.path": strings.Join(e.classPath(), ":")}
	for _, source := range []map[string]string{e.SystemProperties, e.SystemPropertiesFile, e.SystemPropertyVariables, e.UserProperties} {
		for name, value := range source {
			all[name] = strings.ReplaceAll(value, forkNumber, "1")
		}
	}
	delete(all, "maven.ext.class.path")
	return all
}

const forkNumber = "${surefire.forkNumber}"

var lateProperty = lazy.MustCompile(`@\{[^}]+\}`)

// expand fills in what Surefire does at the last moment, such as the agent that JaCoCo left in a property.
func (e execution) expand(text string) string {
	return lateProperty().ReplaceAllStringFunc(strings.ReplaceAll(text, forkNumber, "1"), func(placeholder string) string {
		return e.ProjectProperties[placeholder[2:len(placeholder)-1]]
	})
}

func commaList(texts ...string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
