package pytest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A checkout reads the files of the clean checkout, by their paths from its root.
type checkout struct {
	files []string
	read  func(name string) (text string, ok bool)
}

// A choice is one set of requirements for pip to resolve.
type choice struct {
	Lines  []string `json:"lines"`
	Pins   []string `json:"pins"`   // constraints
	Hashed []string `json:"hashed"` // those of Lines that have hashes, with them
}

// A breadth says how much of what a project declares is asked for.
type breadth struct {
	tests, dev bool // its sets of those names
	locked     bool // the versions in its lock file
}

// needs gathers what a project's tests need installed.
type needs struct {
	checkout
	breadth
	choice
	project  string
	options  []string // pip's, such as an index
	locals   []*local
	dynamic  bool // it depends on more than the lines say
	problems []string
	seen     map[string]bool
}

var (
	testSets = []string{"test", "tests", "testing", "pytest", "unittest", "unit", "ci"}
	devSets  = []string{"dev", "develop", "development", "local"}
	mainSets = []string{"", "base", "common", "main", "default", "core", "prod", "production", "runtime", "requirements"}
	// setFile matches a requirements file within a project, and the name of its set.
	setFile = lazy.MustCompile(`^(?:(tests?|testing)/)?(?:(?:requirements/)?(?:(\w+)[-_.])?requirements(?:[-_.](\w+))?|requirements/(\w+))\.(txt|in)$`)
)

// gather reads a project's declarations. Each of args is one more line of a requirements file.
func gather(c checkout, project string, b breadth, args []string) *needs {
	n := &needs{checkout: c, breadth: b, project: project, seen: map[string]bool{}}
	// The user who names a file or a package has chosen the sets.
	if slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-r") || strings.HasPrefix(arg, "--requirement") || strings.HasPrefix(arg, ".")
	}) {
		n.tests, n.dev = false, false
	}
	own := n.addLocal(project, n.sets())
	n.addGroups(own)
	declaresTests := own.declaresTests()
	for _, file := range c.files {
		m := setFile().FindStringSubmatch(strings.TrimPrefix(file, project+"/"))
		if m == nil || project != "." && !strings.HasPrefix(file, project+"/") {
			continue
		}
		set := strings.ToLower(m[2] + m[3] + m[4])
		if m[1] != "" && set == "" {
			set = "test"
		}
		compiled := m[5] == "in" && slices.Contains(c.files, strings.TrimSuffix(file, "in")+"txt")
		if !compiled && (slices.Contains(mainSets, set) || n.wants(set)) {
			n.addFile(file, false)
			declaresTests = declaresTests || n.wants(set)
		}
	}
	if n.tests {
		n.addLegacy(own, !declaresTests)
	}
	for _, arg := range args {
		for _, line := range logicalLines(arg) {
			n.addLine(line, project)
		}
	}
	if n.locked {
		n.addLock()
	}
	n.Lines = append(n.Lines, "pytest")
	n.finish()
	return n
}

// sets lists the names of the extras and groups that are wanted.
func (n *needs) sets() (names []string) {
	if n.tests {
		names = append(names, testSets...)
	}
	if n.dev {
		names = append(names, devSets...)
	}
	return names
}

func (n *needs) wants(set string) bool { return slices.Contains(n.sets(), canonical(set)) }

// once reports whether this is the first time that it is asked about key.
func (n *needs) once(key ...any) bool {
	text := fmt.Sprintln(key...)
	first := !n.seen[text]
	n.seen[text] = true
	return first
}

// fromProject spells a path of the repository for a command in the project's folder.
func (n *needs) fromProject(name string) string { return "./" + relative(n.project, name) }

// addPath takes in a package that is named by its place in the repository.
func (n *needs) addPath(name string, extras []string) {
	has := func(file string) bool { return slices.Contains(n.files, path.Join(name, file)) }
	switch {
	case has("pyproject.toml") || has("setup.py") || name == n.project:
		n.addLocal(name, extras)
	case has(""): // an archive
		n.Lines, n.dynamic = append(n.Lines, n.fromProject(name)), true
	default:
		n.problems = append(n.problems, name+" is named as a dependency, and is not in the clean checkout")
	}
}

// finish keeps pip from fetching a published package in place of a local one of that name.
func (n *needs) finish() {
	var published []string
	for i := 0; i < len(n.Lines); i++ { // it grows
		m := nameAndMore().FindStringSubmatch(n.Lines[i])
		if m == nil {
			published = append(published, n.Lines[i])
		} else if dir, ok := n.localNamed(canonical(m[1])); ok {
			n.addPath(dir, splitExtras(m[2]))
		} else {
			published = append(published, n.Lines[i])
		}
	}
	// Only its build backend knows what a setup.py needs, and that may be another local package.
	if slices.ContainsFunc(n.locals, func(l *local) bool { return l.dynamic }) {
		n.dynamic = true
		for _, l := range n.locals {
			if l.Required || l.dynamic {
				published = append(published, fmt.Sprintf(`-e "%s"`, withExtras(n.fromProject(l.Dir), plugins.Set(l.extras))))
			}
		}
	}
	n.Lines = plugins.Set(published)
}

func withExtras(name string, extras []string) string {
	if len(extras) == 0 {
		return name
	}
	return name + "[" + strings.Join(extras, ",") + "]"
}

// addLock pins what the nearest lock file holds one published version of.
func (n *needs) addLock() {
	for _, dir := range []string{n.project, n.workspace()} {
		for _, name := range []string{"uv.lock", "poetry.lock", "pdm.lock"} {
			text, ok := n.read(path.Join(dir, name))
			if !ok {
				continue
			}
			lock, _ := parseTOML(text)
			versions := map[string][]string{}
			for _, entry := range lock.list("package") {
				p := asTable(entry)
				if source := p.at("source"); source == nil && p["path"] == nil || source["registry"] != nil || source["type"] == "legacy" {
					versions[p.text("name")] = append(versions[p.text("name")], p.text("version"))
				}
			}
			for name, found := range versions {
				if len(plugins.Set(found)) == 1 && found[0] != "" {
					n.Pins = append(n.Pins, name+"=="+found[0])
				}
			}
			n.Pins = plugins.Set(n.Pins)
			return
		}
	}
}
