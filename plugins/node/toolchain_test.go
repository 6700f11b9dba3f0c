package node

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"repro/plugins"
)

func writeIn(t *testing.T, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOnlyNodeItselfIsNotAskedAgain(t *testing.T) {
	actual, _ := filepath.EvalSymlinks(t.TempDir())
	shims := t.TempDir()
	writeIn(t, shims, "node", "a version manager")
	turn := plugins.Turn{Helpers: t.TempDir()}
	answered := turn
	answered.Last = &plugins.Result{Stdout: plugins.Pack([]string{writeIn(t, actual, "node", "Node"), "26.1.0"})}
	probe(answered, install{})
	if t.Setenv("PATH", actual); probe(turn, install{}).Toolchain.Version != "node 26.1.0" {
		t.Error("want the version without a command")
	}
	if t.Setenv("PATH", shims); probe(turn, install{}).Run == nil {
		t.Error("a shim may choose another Node each time")
	}
}

func TestRegistries(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	for _, name := range []string{"npm_config_registry", "NPM_CONFIG_REGISTRY", "npm_config_globalconfig", "NPM_CONFIG_GLOBALCONFIG", "NPM_CONFIG_USERCONFIG"} {
		t.Setenv(name, "")
	}
	t.Setenv("npm_config_userconfig", writeIn(t, home, "npmrc", "registry=https://user.example\n@a:registry = \"https://me:secret@a.example/npm?key=1\"\n"))
	t.Setenv("MIRROR", "project.example")
	writeIn(t, project, ".npmrc", "\ufeffregistry=https://${MIRROR}/\r\n; @b:registry=https://b.example\r\n@c:registry=\r\nfund=false\r\n")
	want := map[string]string{"registry": "https://project.example/", "@a:registry": "https://a.example/npm"}
	if got := registries(home, project); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
