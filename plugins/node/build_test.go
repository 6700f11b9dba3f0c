package node

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/plugins"
)

func TestFailedDownloadNamesItsRemedy(t *testing.T) {
	const peers = "`legacy-peer-deps=true` in web/.npmrc"
	for _, c := range []struct {
		exit      int
		log, want string
	}{
		{1, "npm error code ERESOLVE\n" + strings.Repeat("npm error peer\n", 40), peers},
		{1, "npm ERR! \x1b[35mcode\x1b[0m ERESOLVE\r\n", peers},
		{1, "npm warn ERESOLVE overriding peer dependency\nnpm error code E401\n", "credentials"},
		{1, "warn: This version of pnpm requires at least Node.js v22.13\n", "the Node that the project asks for"},
		{127, "sh: npm: not found\n", "Install Node"},
	} {
		turn := plugins.Turn{Last: &plugins.Result{ExitCode: c.exit, Log: []byte(c.log)}}
		step, err := fetch(turn, install{Dir: "web", Manager: npm})
		if err != nil || !strings.Contains(step.Fault, c.want) {
			t.Errorf("after %q: got %q, %v; want %q", c.log, step.Fault, err, c.want)
		}
	}
}

func TestAnInstallThatMayReadCodeIsKnown(t *testing.T) {
	for text, want := range map[string]bool{
		`{"main": "./index.js", "dependencies": {"ms": "^2", "sibling": "workspace:*"}, "scripts": {"build": "tsc", "prepare": "husky"}}`: false,
		`{"bin": "cli.js"}`:                                 true,
		`{"scripts": {"prepare": "tsc"}}`:                   true,
		`{"scripts": {"postinstall": "husky && tsc"}}`:      true,
		`{"dependencies": {"own": "file:../own"}}`:          true,
		`{"dependencies": {"own": "../own"}}`:               true,
		`{"dependenciesMeta": {"own": {"injected": true}}}`: true,
	} {
		member, err := plugins.Unpack[manifest]([]byte(text))
		r := &repository{root: t.TempDir(), packages: map[string]manifest{".": {Workspaces: []byte(`["packages/*"]`)}, "packages/a": member}}
		if got := r.installOf(".").ReadsCode; err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestAManagersReleaseReadsItsFiles(t *testing.T) {
	const nine = "lockfileVersion: '9.0'\n"
	for _, c := range []struct{ manifest, file, lockfile, workspace, want string }{
		{`{}`, "pnpm-lock.yaml", nine, "packages: [a]\r\ncatalog: {}\r\n", "pnpm@9"},
		{`{}`, "pnpm-lock.yaml", nine, "minimumReleaseAge: 1440\n", "pnpm@10"},
		{`{}`, "pnpm-lock.yaml", "---\n" + nine + "---\n" + nine, "", "pnpm@12"},
		{`{"devEngines": {"packageManager": {"name": "pnpm", "version": "^12.3.0"}}}`, "pnpm-lock.yaml", nine, "", "pnpm@^12.3.0"},
		{`{"devEngines": {"packageManager": [{"name": "npm"}, {"name": "pnpm"}]}}`, "pnpm-lock.yaml", nine, "", "pnpm@9"},
		{`{"devEngines": {"packageManager": {"name": "pnpm", "version": ">=10"}}}`, "pnpm-lock.yaml", nine, "", "pnpm@>=10"},
		{`{"packageManager": "pnpm@11.1.0+sha512.1", "devEngines": {"packageManager": {"name": "pnpm"}}}`, "pnpm-lock.yaml", nine, "", "pnpm@11.1.0"},
		{`{}`, "yarn.lock", "__metadata:\n  version: 8\n", "", "berry@4.13.0"},
		{`{}`, "yarn.lock", "__metadata:\n  version: 10\n", "", "berry@4"},
	} {
		query := plugins.Query{Root: t.TempDir()}
		for name, text := range map[string]string{manifestName: c.manifest, c.file: c.lockfile, "pnpm-workspace.yaml": c.workspace} {
			if text == "" {
				continue
			}
			if query.Files = append(query.Files, name); os.WriteFile(filepath.Join(query.Root, name), []byte(text), 0o644) != nil {
				t.Fatal("cannot write", name)
			}
		}
		if in := newRepository(query).installOf("."); in.Manager+"@"+in.Version != c.want {
			t.Errorf("%+v: got %+v", c, in)
		}
	}
}
