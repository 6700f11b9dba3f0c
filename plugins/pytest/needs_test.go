package pytest

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func planFor(files map[string]string, project string, args ...string) (plan, *needs) {
	return makePlan(checkout{files: slices.Sorted(maps.Keys(files)), read: func(name string) (string, bool) {
		text, ok := files[name]
		return text, ok
	}}, project, args)
}

func TestDeclarations(t *testing.T) {
	for name, c := range map[string]struct {
		files             map[string]string
		project           string
		args              []string
		lines, pins, dirs string
	}{
		"nothing declared": {lines: "pytest"},
		"requirements files": {
			files: map[string]string{
				"requirements.txt": "a==1 \\\n --hash=sha256:00\n-c pins.txt", "pins.txt": "z<2", "dev-requirements.txt": "-r requirements.txt\nb # why",
				"requirements/test.txt": "-r ../more.txt\n-e lib", "more.txt": "c; os_name == 'posix'", "tests/requirements.txt": "d",
				"requirements-docs.txt": "no", "requirements.in": "no", "docs/requirements.txt": "no",
				"lib/pyproject.toml": "[project]\nname = 'lib'\ndependencies = ['e']\n[dependency-groups]\ndev = ['no']",
			},
			lines: "a==1|b|c; os_name == 'posix'|d|e|pytest", pins: "z<2", dirs: "lib",
		},
		"extras and groups": {
			files: map[string]string{"pyproject.toml": `
				project = {name = "My_App", dependencies = ["a"], optional-dependencies = {Test = ["my-app[yaml]"], yaml = ["b"], docs = ["no"]}}
				dependency-groups = {dev = [{include-group = "Loop"}], loop = ["c", {include-group = "dev"}], lint = ["no"]}`},
			lines: "a|b|c|pytest",
		},
		"Poetry": {
			files: map[string]string{
				"pyproject.toml": `[tool.poetry]
					name = "app"
					dependencies = {python = "^3.9", a = "^0.2.1", b = {version = "~1.4", extras = ["x"], python = "<3.11"}, no = {version = "*", optional = true}}
					group = {qa = {dependencies = {c = "*", d = "1.2.*"}}, docs = {optional = true, dependencies = {no = "*"}}}`,
				"poetry.lock": "[[package]]\nname = 'a'\nversion = '0.2.5'\n[[package]]\nname = 'g'\nversion = '1'\nsource = {type = 'git'}",
			},
			lines: `a>=0.2.1,<0.3|b[x]>=1.4,<1.5 ; (python_version < "3.11")|c|d==1.2.*|pytest`, pins: "a==0.2.5",
		},
		"setup.py and tox": {
			files: map[string]string{"setup.py": "setup(tests_require=['a[x]', # 'no'\n \"b\"])", "tox.ini": "[testenv]\ndeps =\n c\n py27: no\nextras = all"},
			lines: `-e "./.[all,ci,dev,develop,development,local,pytest,test,testing,tests,unit,unittest]"|a[x]|b|c|pytest`,
		},
		"a uv workspace": {
			files: map[string]string{
				"pyproject.toml":       "tool.uv = {workspace = {members = ['p/*']}, sources = {core = {workspace = true}}}\ndependency-groups.dev = ['a']",
				"p/app/pyproject.toml": "project = {name = 'app', dependencies = ['core']}", "p/lib/pyproject.toml": "project = {name = 'core', dependencies = ['b']}",
			},
			project: "p/app", lines: "a|b|pytest", dirs: "p/lib",
		},
		"the user's own choice": {
			files: map[string]string{"requirements.txt": "a", "requirements-dev.txt": "no", "ci/deps.txt": "b"},
			args:  []string{"-r ci/deps.txt"}, lines: "a|b|pytest",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, n := planFor(c.files, relative(".", c.project), c.args...)
			var dirs []string
			for _, l := range n.locals[1:] {
				dirs = append(dirs, l.Dir)
			}
			got := []string{strings.Join(p.Choices[0].Lines, "|"), strings.Join(p.Choices[0].Pins, "|"), strings.Join(dirs, "|")}
			if want := []string{c.lines, c.pins, c.dirs}; !slices.Equal(got, want) || len(n.problems) > 0 {
				t.Errorf("got %q and %q\nwant %q", got, n.problems, want)
			}
		})
	}
}

func TestWhatIsNotInTheCheckoutIsNamed(t *testing.T) {
	_, n := planFor(map[string]string{"requirements.txt": "-r private.txt\n-e ../sibling"}, ".")
	if len(n.problems) != 2 || !strings.HasPrefix(n.problems[0], "private.txt") || !strings.HasPrefix(n.problems[1], "../sibling") {
		t.Errorf("got %q", n.problems)
	}
}

func TestNoCredentialReachesAContainer(t *testing.T) {
	got := publicIndexes(map[string]string{
		"index-url": "https://me:secret@mirror.example/simple?key=secret", "extra-index-url": "https://b.example/Secret0123456789abc/simple /local",
	})
	if want := "[global]\nindex-url = https://mirror.example/simple\nextra-index-url = https://b.example/WITHHELD/simple\n"; got != want {
		t.Errorf("got %q", got)
	}
}
