package jvm

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// Prepared is what a Preparation learns about a fork, and makes for it.
type Prepared struct {
	Classes  []string // the outermost test classes, sorted
	Included []string // the classes that its patterns let in, sorted
	Packages []string // of the project's own code
	Settings string   // the launcher's file of settings
	Args     []string // the JVM's class path and class-data archive
}

// A Preparation ends a build stage: it lists each fork's classes, compiles the launcher
// against the project's own JUnit, and places pause sites. Keep it in the stage's state.
type Preparation struct {
	Forks []Fork // ready for Launch, once Next returns no command
	Delay Delaying

	Fork int
	Step string
	// Kits maps the jars that a launcher was compiled with to it, as most forks can share one.
	Kits map[string]kit
}

const (
	stepList    = "list"
	stepCompile = "compile"
	stepWrite   = "write"
)

// Next returns the next command, or nil at the end, or else a Step.Fault. The first call ignores turn.Last.
func (p *Preparation) Next(turn plugins.Turn) (run *plugins.Command, fault string) {
	if p.Kits == nil {
		p.Kits = map[string]kit{}
	}
	for ; p.Fork < len(p.Forks); p.Fork, p.Step = p.Fork+1, "" {
		if run, fault = p.advance(&p.Forks[p.Fork], turn); run != nil || fault != "" {
			return run, fault
		}
	}
	if turn.Delay {
		return p.Delay.next(turn, p.Forks)
	}
	return nil, ""
}

func (p *Preparation) advance(f *Fork, turn plugins.Turn) (run *plugins.Command, fault string) {
	layout, last := turn.Layout, turn.Last
	key := fmt.Sprint(f.Java, f.Framework, f.frameworkJars(), f.linking())
	k, compiled := p.Kits[key]
	dir := path.Join(layout.Out, "jvm", strconv.Itoa(p.Fork))
	switch p.Step {
	case "":
		for _, pattern := range slices.Concat(f.Include, f.Exclude) {
			if _, _, err := patternRegexp(pattern); err != nil {
				return nil, fmt.Sprintf("repro cannot read the pattern %s of %s: %v\nUse `repro run --junit GLOB -- COMMAND`", pattern, f.Unit, err)
			}
		}
		p.Step = stepList
		return f.list(layout), ""
	case stepList:
		if f.index(string(last.Stdout)); f.Delegated != nil || len(f.Prepared.Classes) == 0 {
			return nil, ""
		}
		if !compiled {
			p.Step, p.Kits[key] = stepCompile, kit{Dir: dir}
			return f.compile(dir, turn), ""
		}
	case stepCompile:
		if last.Failed() {
			return nil, fmt.Sprintf("repro's launcher does not compile for %s: %s%s\n"+
				"It needs a JDK, and JUnit 4.8 or later, the JUnit Platform with its launcher, or TestNG 6.10 or later. For other tests, use `repro run --junit GLOB -- COMMAND`",
				f.Unit, last.StartErr, last.Ending(string(last.Log)))
		}
		k.Archived = strings.Contains(string(last.Stdout), archiveName)
		p.Kits[key] = k
	case stepWrite:
		return nil, ""
	}
	p.Step = stepWrite
	return f.write(dir, k, layout), ""
}

// list prints each folder of the class path, and then its class files.
func (f *Fork) list(layout plugins.Layout) *plugins.Command {
	const script = `for dir; do if [ -d "$dir" ]; then printf '%s\n' "$dir"; (cd "$dir" && find . -name '*.class'); fi; done`
	return &plugins.Command{Argv: append([]string{"sh", "-c", script, "sh"}, plugins.Set(f.TestDirs, f.ClassPath)...), Dir: layout.Root}
}

var anonymous = lazy.MustCompile(`\$\d|(module|package)-info$`)

func (f *Fork) index(listing string) {
	included, excluded := matcher(f.Include), matcher(f.Exclude)
	var p Prepared
	tests := false
	for line := range strings.SplitSeq(listing, "\n") {
		file, ok := strings.CutPrefix(line, "./")
		if !ok {
			tests = slices.Contains(f.TestDirs, line)
			continue
		}
		name := strings.ReplaceAll(strings.TrimSuffix(file, ".class"), "/", ".")
		if p.Packages = append(p.Packages, packageOf(name)); !tests || anonymous().MatchString(name) {
			continue
		}
		if p.Classes = append(p.Classes, Outermost(name)); (len(f.Include) == 0 || included(file)) && !excluded(file) {
			p.Included = append(p.Included, name)
		}
	}
	f.Prepared = Prepared{Classes: plugins.Set(p.Classes), Included: plugins.Set(p.Included), Packages: plugins.Set(p.Packages)}
}

var frameworkJar = lazy.MustCompile(`^(junit|junit-(platform|jupiter|vintage)[a-z-]*|opentest4j|apiguardian-api|testng)-\d.*\.jar$`)

func (f *Fork) frameworkJars() []string {
	return slices.DeleteFunc(slices.Clone(f.ClassPath), func(entry string) bool { return !frameworkJar().MatchString(path.Base(entry)) })
}

// lead is the start of the class path. An archive serves only jars that come before any folder.
func (f *Fork) lead(k kit) []string {
	return append([]string{path.Join(k.Dir, "launcher.jar")}, f.frameworkJars()...)
}

const archiveFlag = "-XX:SharedArchiveFile="

// longestArg is a little under what Linux allows.
const longestArg = 120 << 10

func (f *Fork) write(dir string, k kit, layout plugins.Layout) *plugins.Command {
	entries := append(slices.Clone(f.ClassPath), f.lead(k)[0])
	if k.Archived {
		lead := f.lead(k)
		entries = slices.Concat(lead, slices.DeleteFunc(entries, func(entry string) bool { return slices.Contains(lead, entry) }))
		// Performance counters cost each attempt a mapped file and a sampling task, and only jstat reads them.
		f.Prepared.Args = []string{archiveFlag + path.Join(k.Dir, archiveName), "-Xlog:cds*=off", "-XX:-UsePerfData"}
	}
	f.Prepared.Settings = path.Join(dir, "settings")
	files := map[string]string{f.Prepared.Settings: strings.Join(f.settings(), "\n")}
	if classPath := strings.Join(entries, ":"); len(classPath) < longestArg {
		f.Prepared.Args = append(f.Prepared.Args, "-cp", classPath)
	} else {
		files[path.Join(dir, "args")] = "-cp " + strconv.Quote(classPath)
		f.Prepared.Args = append(f.Prepared.Args, "@"+path.Join(dir, "args"))
	}
	f.Properties, f.Parameters = nil, nil // the file has them
	return &plugins.Command{Dir: layout.Root, Write: files}
}

func (f *Fork) settings() []string {
	pairs := func(m map[string]string) (list []string) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			list = append(list, name+"="+m[name])
		}
		return list
	}
	return slices.Concat(
		setting("framework", string(f.Framework)), setting("included", f.Prepared.Included...),
		setting("property", pairs(f.Properties)...), setting("parameter", pairs(f.Parameters)...),
		setting("includeTest", f.IncludeTests...), setting("excludeTest", f.ExcludeTests...),
		setting("includeTag", f.IncludeTags...), setting("excludeTag", f.ExcludeTags...),
		setting("includeEngine", f.IncludeEngines...), setting("excludeEngine", f.ExcludeEngines...),
	)
}

// setting spells values for the launcher in ASCII, which a JVM reads alike in every locale.
func setting(name string, values ...string) []string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = name + "=" + url.QueryEscape(value)
	}
	return words
}
