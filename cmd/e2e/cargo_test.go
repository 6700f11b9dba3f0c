package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

func TestCargoConforms(t *testing.T) {
	sideBySide(t)
	conform(t, specimen{
		driver: "cargo", twin: true, folder: "cargo", image: "rust", ran: 6,
		passes: "tests::passes", misspelt: "tests::pases", skips: "tests::skips", fails: "tests::fails",
		hangs: "tests::hangs", victim: "tests::victim", throttled: "tests::throttled",
	})
}

func TestCargoWorkspace(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	for _, backend := range []string{"sandbox", "docker"} {
		t.Run(backend, func(t *testing.T) {
			p := newProjectIn(t, backend, "projects/cargo-workspace", "rust")
			o := p.run(verdict.Stable, "--profile clean --count 1")
			for _, a := range o.Arms {
				o.require(a.TestsRun == 11 && a.Skipped == 2, "want 11 tests and 2 skips in %s", a.Profile)
			}
			o.contains(o.stdout, "the doctests of shop-core", "the test custom of shop-core")
			o.require(p.git("status", "--porcelain") == "?? Cargo.lock", "only cargo may write into the tree")
			if backend == "sandbox" {
				cargoTargets(p)
				cargoFailures(p)
			}
		})
	}
}

func cargoTargets(p *project) {
	for args, ran := range map[string]int{
		"cart::tests::refuses": 1, "from_a_macro": 1, "cart::tests": 2, "shared": 2, "tool/src/main.rs::shared": 1,
		"-C core core/src/lib.rs::shared": 1, "core/src/cart.rs": 2, "core shared": 1, "ignored --test-arg --include-ignored": 1,
		"core needs_a_feature --build-arg --features=slow": 1, "core/src core/src/cart.rs core/tests": 8, "refuses cart::tests": 2,
	} {
		o := p.run(verdict.Stable, quick+"--count 1 "+args)
		o.require(o.arm("clean").TestsRun == ran, "%s: want %d tests", args, ran)
	}
	o := p.run(verdict.Hollow, quick+"--count 1 cart::test::refuses")
	o.require(o.Findings[0].Suggestion == "cart::tests::refuses", "want a suggestion from the built tests")
	p.run(verdict.Hollow, quick+"--count 1 needs_a_feature")
	p.run(verdict.Hollow, quick+"--count 1 core/src/cart.rs core/tests/custom.rs").only("every test of core/tests/custom.rs")
	o = p.run(verdict.Error, quick+"--build-arg --features=absent")
	o.contains(o.Error, "absent", "--build-arg")
}

func cargoFailures(p *project) {
	want := map[string]string{"imitates": "trouble.rs:18: it failed after all", "loud": "said last", "calm": "did not panic", "returns": "no luck"}
	o := p.run(verdict.Broken, "--env TROUBLE=1 --host-count 0 --count 5")
	o.require(len(o.Findings) == len(want) && o.Arms[0].TestsRun == 5*11, "want every receipt, and no invented one")
	for _, f := range o.Findings {
		o.require(want[f.Test] != "" && strings.Contains(f.Message, want[f.Test]), "%s: want %q", f.Test, want[f.Test])
	}
	o = p.run(verdict.Broken, quick+"--count 5 exits --test-arg --ignored")
	o.require(o.only("exits").Kind == "exit", "an exit with status 0 is no pass")

	p.write("derive/src/lib.rs", "#[test]\nfn loads() { absent() }\n")
	o = p.run(verdict.Broken, quick+"derive")
	o.contains(o.only("derive/src/lib.rs").Message, "absent")

	p.write("derive/untracked", "")
	p.write("derive/src/lib.rs", "#[test]\nfn loads() { assert_eq!(include_str!(\"../untracked\"), \"\") }\n")
	o = p.run(verdict.Borrowed, "--profile clean derive")
	o.contains(o.only("derive/src/lib.rs").Message, "untracked")
	// A build script has no tests that could pass on the host.
	p.write("derive/build.rs", "fn main() { let _ = include_str!(\"untracked\"); }\n")
	p.git("add", "derive/build.rs")
	p.run(verdict.Borrowed, "--profile clean derive").only("derive/build.rs")
}

func TestCargoBuildsOnlyWhatTheTargetNeeds(t *testing.T) {
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/cargo", "rust")
	p.write("tests/api.rs", "#[test]\nfn opens() {}\n")
	p.write("tests/unfinished.rs", "#[test]\nfn later() { absent() }\n")
	p.commit()
	for _, target := range []string{"opens", "tests/api.rs"} {
		o := p.run(verdict.Stable, quick+"--count 1 "+target)
		o.require(o.arm("clean").TestsRun == 1, "%s: want one test", target)
	}
	if p.shell(`find "$XDG_CACHE_HOME"/repro/sandbox/caches/*/cargo/*-incremental -name 'api-*' -prune`) == "" {
		t.Error("the cache holds no incremental state")
	}
	p.run(verdict.Broken, quick+"--count 1").only("tests/unfinished.rs")

	// The clean checkout lacks this target, which is no fault of the code.
	p.git("rm", "-q", "tests/unfinished.rs")
	p.write("tests/draft.rs", "#[test]\nfn opens() {}\n")
	p.run(verdict.Stable, quick+"--count 1 tests/api.rs::opens")
}

// crateRegistry serves the crate answer on loopback, and returns the index's address.
func crateRegistry(t *testing.T) string {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	for name, text := range map[string]string{"Cargo.toml": "[package]\nname = \"answer\"\nversion = \"1.0.0\"\n", "src/lib.rs": "pub const IT: u8 = 42;\n"} {
		must(t, w.WriteHeader(&tar.Header{Name: "answer-1.0.0/" + name, Mode: 0o644, Size: int64(len(text))}))
		_, _ = w.Write([]byte(text))
	}
	must(t, errors.Join(w.Close(), zipped.Close()))
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	for name, body := range map[string]string{
		"/config.json":                  fmt.Sprintf(`{"dl": "%s/crates"}`, server.URL),
		"/an/sw/answer":                 fmt.Sprintf(`{"name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256(archive.Bytes())),
		"/crates/answer/1.0.0/download": archive.String(),
	} {
		mux.HandleFunc(name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
	}
	return "sparse+" + server.URL + "/"
}

// The project has no Cargo.lock, and only the user's own configuration knows the registry.
func TestCargoDependencies(t *testing.T) {
	sideBySide(t)
	p, index, home := newProjectIn(t, "sandbox", "projects/cargo", "rust"), crateRegistry(t), t.TempDir()
	p.env = append(p.env, "CARGO_HOME="+home)
	configure := func(config, dependency string) {
		must(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o644))
		p.write("Cargo.toml", "[package]\nname = \"asker\"\nversion = \"0.1.0\"\nedition = \"2024\"\n[dependencies]\nanswer = "+dependency+"\n")
	}
	const mirror = "source.crates-io.replace-with = \"mirror\"\nsource.mirror.registry = %q\n"
	p.write("src/lib.rs", "#[test]\nfn asks() { assert_eq!(answer::IT, 42) }\n")

	configure(fmt.Sprintf(mirror, index+"nowhere/"), `"1"`)
	o := p.run(verdict.Error, quick)
	o.contains(o.Error, "answer", "cargo fetch")
	o.require(len(o.Findings) == 0, "a failed download is no test result")

	configure(fmt.Sprintf(mirror, index), `"1"`)
	p.run(verdict.Stable, quick+"--count 1")
	p.run(verdict.Stable, quick+"--count 1 --check -- cargo test")
	// The compile cache now holds the dependency, and must not hold the test.
	if kept := p.shell(`find "$XDG_CACHE_HOME"/repro/sandbox/caches/*/cargo -name '*-incremental' -prune -o -type f -print`); !strings.Contains(kept, "libanswer") || strings.Contains(kept, "asker") {
		t.Errorf("the cache holds\n%s", kept)
	}
	p.write("src/lib.rs", "#[test]\nfn asks() { assert_eq!(answer::IT, 41) }\n")
	p.run(verdict.Broken, quick+"--count 5")

	configure(fmt.Sprintf("registries.own.index = %q\n", index), `{ version = "1", registry = "own" }`)
	o = p.run(verdict.Broken, quick+"--count 5")
	o.contains(o.only("asks").Message, "left: 42")
}

func TestCargoToolchainFile(t *testing.T) {
	sideBySide(t)
	active, err := output(nil, "rustup", "show", "active-toolchain")
	if err != nil {
		t.Skip("only rustup reads toolchain files")
	}
	for _, backend := range []string{"sandbox", "docker"} {
		if backend == "docker" && !*thorough {
			break
		}
		p := newProjectIn(t, backend, "projects/cargo", "rust")
		p.env = append(p.env, "RUSTUP_AUTO_INSTALL=0")
		p.write("rust-toolchain.toml", fmt.Sprintf("[toolchain]\nchannel = %q\n", strings.Fields(active)[0]))
		p.commit()
		p.run(verdict.Stable, quick+"--count 1 tests::passes")

		p.write("rust-toolchain.toml", "[toolchain]\nchannel = \"not-installed\"\n")
		o := p.run(verdict.Error, quick+"tests::passes")
		o.contains(o.Error, "not-installed")
	}
}

func pathWithoutCargoDriver() string {
	return "PATH=" + strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "repro-driver-cargo"))
		return err == nil
	}), ":")
}

func TestCargoIsAnExternalPlugin(t *testing.T) {
	sideBySide(t)
	p := newProjectIn(t, "sandbox", "projects/cargo", "rust")
	alone, plugins := t.TempDir(), t.TempDir()
	for _, to := range []string{filepath.Join(alone, "repro"), filepath.Join(plugins, "repro-driver-cargo")} {
		_, err := output(nil, "cp", filepath.Join(top, "bin", filepath.Base(to)), to)
		must(t, err)
	}
	p.program = filepath.Join(alone, "repro")
	p.env = append(p.env, pathWithoutCargoDriver())
	o := p.repro("drivers")
	o.require(o.code == 0 && !strings.Contains(o.stdout, "cargo"), "cargo must not be built in")

	p.env = append(p.env, pathWithoutCargoDriver()+":"+plugins)
	p.run(verdict.Stable, quick+"--count 1 tests::passes")

	marker := "MARKER=" + p.dir
	running := func() bool {
		return slices.ContainsFunc(marked(marker), func(environ string) bool {
			exe, _ := os.Readlink(filepath.Join(filepath.Dir(environ), "exe"))
			return filepath.Base(exe) == "repro-driver-cargo"
		})
	}
	cmd := p.command(strings.Fields("run " + quick + "--count 1000000 tests::passes")...)
	cmd.Env = append(cmd.Env, marker)
	must(t, cmd.Start())
	eventually(t, func() bool {
		o := p.repro("show", "--format", "json").decoded()
		return len(o.Arms) > 0 && o.Arms[0].Attempts > 1
	})
	wasRunning := running()
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	o.require(wasRunning, "the driver should be a process of its own")
	eventually(t, func() bool { return !running() })
}
