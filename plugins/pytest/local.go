package pytest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"repro/lazy"
	"repro/plugins"
)

// A local is a package in the repository. It is installed from the checkout, and never fetched.
type local struct {
	Dir string
	// Buildable is set if pip may be able to install it, and Required if it says that pip can.
	Buildable, Required bool

	name     string
	manifest table // pyproject.toml
	setupCfg ini
	setupPy  string
	dynamic  bool // its dependencies are known only by running its build backend
	extras   []string
}

func (n *needs) readTOML(name string) table {
	text, _ := n.read(name)
	t, err := parseTOML(text)
	if err != nil && n.once("malformed", name) {
		n.problems = append(n.problems, fmt.Sprintf("%s: %v", name, err))
	}
	return t
}

// addLocal takes in the package in dir, with those of the extras that it has.
func (n *needs) addLocal(dir string, extras []string) *local {
	at := slices.IndexFunc(n.locals, func(l *local) bool { return l.Dir == dir })
	if at < 0 {
		at, n.locals = len(n.locals), append(n.locals, n.readLocal(dir))
		l := n.locals[at]
		n.addRequirements(l, l.manifest.at("project").texts("dependencies"))
		n.addPoetry(l, l.manifest.at("tool", "poetry", "dependencies"), nil)
		if !l.dynamic {
			n.addRequirements(l, l.setupCfg["options"]["install_requires"])
		}
	}
	l := n.locals[at]
	for _, extra := range extras {
		if extra = canonical(extra); slices.Contains(l.extras, extra) {
			continue
		}
		l.extras = append(l.extras, extra)
		n.addRequirements(l, named(l.manifest.at("project", "optional-dependencies"), extra))
		if names := named(l.manifest.at("tool", "poetry", "extras"), extra); len(names) > 0 {
			n.addPoetry(l, l.manifest.at("tool", "poetry", "dependencies"), names)
		}
		if !l.dynamic {
			n.addRequirements(l, l.setupCfg["options.extras_require"][extra])
		}
	}
	return l
}

func (n *needs) readLocal(dir string) *local {
	cfg, _ := n.read(path.Join(dir, "setup.cfg"))
	l := &local{Dir: dir, manifest: n.readTOML(path.Join(dir, "pyproject.toml")), setupCfg: parseINI(cfg)}
	var hasSetup bool
	l.setupPy, hasSetup = n.read(path.Join(dir, "setup.py"))
	hasSetup = hasSetup && strings.Contains(l.setupPy, "setup(") // and is not some other script
	project, poetry := l.manifest.at("project"), l.manifest.at("tool", "poetry")
	l.name = canonical(cmp.Or(project.text("name"), poetry.text("name"), strings.Join(l.setupCfg["metadata"]["name"], "")))
	l.Buildable = (hasSetup || l.name != "" && l.manifest != nil) && poetry["package-mode"] != false && l.manifest.at("tool", "uv")["package"] != false
	// Poetry gives a build system also to applications, which are then installed with --no-root.
	l.Required = l.Buildable && poetry == nil && (hasSetup || l.manifest["build-system"] != nil)
	l.dynamic = l.Buildable && poetry == nil && (project == nil || slices.ContainsFunc(project.texts("dynamic"), func(key string) bool {
		return strings.HasSuffix(key, "dependencies")
	}))
	return l
}

// named returns the list that a table has under any spelling of a canonical name.
func named(lists table, name string) []string { return lists.texts(spelling(lists, name)) }

func spelling(t table, name string) string {
	for key := range t {
		if canonical(key) == name {
			return key
		}
	}
	return name
}

// inRepository matches how Hatch and PDM spell a package beside the project's own.
var inRepository = lazy.MustCompile(`^(?:-e +)?(?:[\w.-]+(?:\[(.*)\])? *@ *)?(?:\{root:uri\}|file:///\$\{PROJECT_ROOT\})([^#;]*)`)

func (n *needs) addRequirements(l *local, lines []string) {
	for _, line := range logicalLines(strings.Join(lines, "\n")) {
		if m := inRepository().FindStringSubmatch(line); m != nil {
			n.addPath(path.Join(l.Dir, strings.TrimSpace(m[2])), splitExtras(m[1]))
		} else {
			n.addLine(line, l.Dir)
		}
	}
}

// groupTables lists the places where tools keep named lists of requirements.
func (l *local) groupTables() []table {
	hatch := table{}
	for name, env := range l.manifest.at("tool", "hatch", "envs") {
		if name = strings.TrimPrefix(name, "hatch-"); name == "default" {
			name = "dev"
		}
		hatch[name] = slices.Concat(hatch.list(name), asTable(env).list("dependencies"), asTable(env).list("extra-dependencies"))
	}
	uv := table{}
	if dev := l.manifest.at("tool", "uv").list("dev-dependencies"); dev != nil {
		uv["dev"] = dev
	}
	return []table{l.manifest.at("dependency-groups"), l.manifest.at("tool", "pdm", "dev-dependencies"), hatch, uv}
}

// addGroups takes in what only the project under test, and its workspace, install.
func (n *needs) addGroups(own *local) {
	for _, l := range []*local{own, n.readLocal(n.workspace())} {
		for i, groups := range l.groupTables() {
			var add func(name string)
			add = func(name string) {
				if name = canonical(name); n.once("group", l.Dir, i, name) {
					n.addRequirements(l, named(groups, name))
					for _, entry := range groups.list(spelling(groups, name)) {
						add(asTable(entry).text("include-group"))
					}
				}
			}
			for _, name := range n.sets() {
				add(name)
			}
			if n.dev {
				for _, name := range l.manifest.at("tool", "uv").texts("default-groups") {
					add(name)
				}
			}
		}
	}
	poetry, pipfile := own.manifest.at("tool", "poetry"), n.readTOML(path.Join(own.Dir, "Pipfile"))
	for _, name := range poetry.at("group").keys() {
		// `poetry install` takes every group that is not optional.
		if group := poetry.at("group", name); n.wants(name) || n.dev && group["optional"] != true {
			n.addPoetry(own, group.at("dependencies"), nil)
		}
	}
	n.addPoetry(own, pipfile.at("packages"), nil)
	if n.dev {
		n.addPoetry(own, poetry.at("dev-dependencies"), nil)
		n.addPoetry(own, pipfile.at("dev-packages"), nil)
	}
}

func (l *local) declaresTests() bool {
	return slices.ContainsFunc(append(l.groupTables(), l.manifest.at("project", "optional-dependencies"), l.manifest.at("tool", "poetry", "group")), func(t table) bool {
		return slices.ContainsFunc(testSets, func(name string) bool { return t[name] != nil })
	})
}

var (
	testsRequire = lazy.MustCompile(`tests_require\s*=\s*\[((?:\s*(?:"[^"]*"|'[^']*'|,|#.*))*)\s*\]`)
	quoted       = lazy.MustCompile(`"([^"]*)"|'([^']*)'`)
	// toxOnly matches a line for some of tox's environments, or one that only tox can fill in.
	toxOnly = lazy.MustCompile(`^[\w!{},. -]+:\s|\{`)
)

// addLegacy takes in tests_require and, with tox, what tox installs for every environment.
func (n *needs) addLegacy(l *local, tox bool) {
	n.addRequirements(l, l.setupCfg["options"]["tests_require"])
	if m := testsRequire().FindStringSubmatch(l.setupPy); m != nil {
		for _, q := range quoted().FindAllStringSubmatch(comment().ReplaceAllString(m[1], ""), -1) {
			n.addRequirements(l, []string{q[1] + q[2]})
		}
	}
	if !tox {
		return
	}
	text, _ := n.read(path.Join(l.Dir, "tox.ini"))
	env := parseINI(strings.NewReplacer("{toxinidir}", ".", "{tox_root}", ".", "{/}", "/").Replace(text))["testenv"]
	n.addRequirements(l, slices.DeleteFunc(env["deps"], toxOnly().MatchString))
	n.addLocal(l.Dir, splitExtras(strings.Join(slices.DeleteFunc(env["extras"], toxOnly().MatchString), " ")))
}

// workspace returns the root of the uv workspace that the project is in, or else the project.
func (n *needs) workspace() string {
	root, _ := plugins.Upwards(n.project, func(dir string) bool {
		text, _ := n.read(path.Join(dir, "pyproject.toml"))
		manifest, _ := parseTOML(text)
		return manifest.at("tool", "uv", "workspace") != nil
	})
	return cmp.Or(root, n.project)
}

// localNamed finds the package in the repository that a requirement's name stands for.
func (n *needs) localNamed(name string) (dir string, ok bool) {
	if at := slices.IndexFunc(n.locals, func(l *local) bool { return l.name == name }); at >= 0 {
		return n.locals[at].Dir, true
	}
	root := n.readLocal(n.workspace())
	for _, l := range append(slices.Clone(n.locals), root) {
		sources := l.manifest.at("tool", "uv", "sources")
		source := sources.at(spelling(sources, name))
		if source.text("path") != "" {
			return path.Join(l.Dir, source.text("path")), true
		}
		if source["workspace"] != true {
			continue
		}
		for _, member := range append(root.manifest.at("tool", "uv", "workspace").texts("members"), ".") {
			pattern := path.Join(plugins.Literal(root.Dir), member, "pyproject.toml")
			for _, file := range n.files {
				if doublestar.MatchUnvalidated(pattern, file) && n.readLocal(path.Dir(file)).name == name {
					return path.Dir(file), true
				}
			}
		}
	}
	return "", false
}
