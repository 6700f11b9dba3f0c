package pytest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"repro/plugins"
	"repro/plugins/plugintest"
	"repro/profiles"
)

var repository = map[string]string{
	"pyproject.toml":               "[tool.pytest.ini_options]\ntestpaths = ['tests']\n",
	"tests/requirements.txt":       "",
	"tests/test_bus.py":            "def test_send(): pass\nclass Shared:\n  def test_close(self): pass\nclass TestBus(Shared):\n  def test_open(self): pass\n",
	"tests/fixture/setup.py":       "",
	"tests/extra.py":               "def test_extra(): pass\n",
	"examples/test_demo.py":        "def test_send(): pass\n",
	"services/api/setup.cfg":       "[tool:pytest]\npython_files = check_*.py\n",
	"services/api/t/check_api.py":  "async def test_get(): pass\n",
	"services/api/t/test_other.py": "def test_other(): pass\n",
	"services/api/lib/api.py":      "",
	"web/app.test.js":              "",
}

func detect(t *testing.T, files map[string]string, dir string, targets ...string) plugins.Detection {
	t.Helper()
	root := plugintest.Write(t, t.TempDir(), files)
	found, err := Driver{}.Detect(t.Context(), plugins.Query{Root: root, Dir: dir, Files: slices.Collect(maps.Keys(files)), Targets: targets})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// Each case gives the projects, their named tests, and the paths that pytest is handed.
func TestTargets(t *testing.T) {
	for _, c := range []struct{ dir, targets, want string }{
		{".", "", ".: --ignore=services/api; services/api:"},
		{"tests", "", ".: --ignore=services/api ./tests"},
		{"services/api/lib", "", "services/api:"},
		{"web", "", ""},
		{".", "services", "services/api:"},
		{".", "test_send[a.b]", ".: tests/test_bus.py::test_send[a.b] --ignore=services/api ./tests/test_bus.py"},
		{".", "examples test_send", ".: examples/test_demo.py::test_send --ignore=services/api ./examples/test_demo.py"},
		{".", "test_close", ".: tests/test_bus.py::TestBus::test_close --ignore=services/api ./tests/test_bus.py"},
		{".", "TestBus.test_open", ".: tests/test_bus.py::TestBus::test_open --ignore=services/api ./tests/test_bus.py"},
		{".", "tests/test_bus.py::TestBus", ".: --ignore=services/api ./tests/test_bus.py"},
		{".", "tests/extra.py test_generated", ".: tests/extra.py::test_generated --ignore=services/api ./tests/extra.py"},
		{".", "t/check_api.py::test_get", "services/api: services/api/t/check_api.py::test_get ./t/check_api.py"},
		{"tests", "services/api/t/check_api.py::test_get", "services/api: services/api/t/check_api.py::test_get ./t/check_api.py"},
		{".", "test_other", "unknown test_other"},
		{".", "tests/test_bsu.py::test_send", "unknown tests/test_bsu.py::test_send"},
		{".", "web", "unknown web"},
	} {
		found := detect(t, repository, c.dir, strings.Fields(c.targets)...)
		var got []string
		for _, p := range found.Projects {
			processes, err := Driver{}.Launch(t.Context(), plugins.LaunchRequest{Project: p, Profile: profiles.Base()})
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, strings.Join(slices.Concat([]string{p.Dir + ":"}, p.Tests, processes[0].Argv[4:]), " "))
		}
		for _, u := range found.Unknown {
			got = append(got, "unknown "+u.Target)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("in %s, %q gives %q, want %q", c.dir, c.targets, got, c.want)
		}
	}
}

func TestUnknownNamesComeWithKnownOnes(t *testing.T) {
	found := detect(t, repository, ".", "test_sned[1]")
	if len(found.Projects) != 0 || len(found.Unknown) != 1 || !slices.Contains(found.Unknown[0].Known, "test_send[1]") {
		t.Errorf("got %+v", found)
	}
}

func TestAScriptIsNoProject(t *testing.T) {
	if found := detect(t, map[string]string{"go.mod": "", "scripts/test_all.py": "print(1)\n"}, "."); len(found.Projects) != 0 {
		t.Errorf("got %+v", found)
	}
}
