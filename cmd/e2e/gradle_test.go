package e2e

import (
	"archive/zip"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// useGradle gives a project's developer a Gradle home. Tests that name the same one share its downloads.
func (p *project) useGradle(name string) (home string) {
	_, err := exec.LookPath("gradle")
	need(p.t, err)
	home = filepath.Join(scratch, "gradle-"+name)
	p.env = append(p.env, "GRADLE_USER_HOME="+home)
	p.t.Cleanup(func() {
		if left := processesUsing(home); len(left) > 0 {
			p.t.Errorf("Gradle is still running: %q", left)
		}
	})
	return home
}

func processesUsing(gradleHome string) (commands []string) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if env, _ := os.ReadFile(dir + "/environ"); strings.Contains(string(env), "GRADLE_USER_HOME="+gradleHome+"\x00") {
			command, _ := os.ReadFile(dir + "/cmdline")
			commands = append(commands, string(command))
		}
	}
	return commands
}

func TestGradleConforms(t *testing.T) {
	sideBySide(t, "gradle")
	const class = "specimen.SpecimenTest#"
	conform(t, specimen{
		driver: "gradle", folder: "gradle", image: "jvm", ran: 8, twin: true, brief: true, prepare: func(p *project) { p.useGradle("shared") },
		passes: class + "passes", misspelt: class + "pases", skips: class + "skips", fails: class + "fails", retried: class + "retried",
		hangs: class + "hangs", victim: "specimen.OrderTest#victim", once: class + "once", throttled: class + "throttled",
	})
}

// serveGradle serves the Gradle on PATH as the distribution of a wrapper.
func serveGradle(t *testing.T) *httptest.Server {
	program, err := exec.LookPath("gradle")
	must(t, err)
	program, err = filepath.EvalSymlinks(program)
	must(t, err)
	home := os.DirFS(filepath.Dir(filepath.Dir(program)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		err := fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if name = path.Join("gradle-9", name); entry.IsDir() {
				_, err = archive.Create(name + "/")
				return err
			}
			data, readErr := fs.ReadFile(home, strings.TrimPrefix(name, "gradle-9/"))
			file, err := archive.CreateHeader(&zip.FileHeader{Name: name}) // uncompressed, as jars are packed already
			if err == nil {
				_, err = file.Write(data)
			}
			return errors.Join(readErr, err)
		})
		if err = errors.Join(err, archive.Close()); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

// One build shows many things, since each start of Gradle takes seconds. It has
// a wrapper, and its repository can be reached only through the user's init script.
func TestGradleRunsWhatItsCachesWouldReplay(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	const flag = "shop.FlagTest#isOn"
	p := newProjectIn(t, "sandbox", "projects/gradle-multi", "jvm")
	home := p.useGradle("mirrored")
	must(t, os.MkdirAll(home, 0o755))
	must(t, os.WriteFile(home+"/init.gradle", []byte(`settingsEvaluated {
		it.dependencyResolutionManagement.repositories.each { it.url = ArtifactRepositoryContainer.MAVEN_CENTRAL_URL }
	}`), 0o644))
	p.shell("gradle --no-daemon :app:test wrapper --no-validate-url --gradle-distribution-url " + serveGradle(t).URL + "/gradle-9-bin.zip")
	p.write("app/flag", "off")
	p.commit()
	if out := p.shell("rm -r app/build && ./gradlew --no-daemon test"); !strings.Contains(out, ":app:test FROM-CACHE") {
		t.Fatalf("want a cached pass:\n%s", out)
	}

	o := p.run(verdict.Broken, "--profile clean --count 5", flag)
	o.require(o.arm("host").Failed == 5 && o.arm("clean").Failed == 5, "want failures in both arms")
	o.contains(o.only(flag).Message, "expected:<o[n]> but was:<o[ff]>")

	// One is in the task that its category belongs to, which pins the time zone, and the other needs the tasks around its own.
	o = p.run(verdict.Stable, quick+"--count 1 --timezone Asia/Tokyo FlagTest.slow ServedTest.reaches")
	o.require(o.Arms[0].TestsRun == 2, "want one receipt for each")

	p.write("app/flag", "on")
	o = p.run(verdict.Stable, quick+"--count 1 --junit **/build/test-results/**/*.xml -- ./gradlew test")
	o.require(o.arm("clean").TestsRun == 1, "want the command's receipt")
}

// It also has Kotlin scripts and JUnit 6, and does not declare the Platform's launcher.
func TestGradleRunsKotlin(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t, "gradle")
	p := newProjectIn(t, "sandbox", "projects/gradle-kotlin", "jvm")
	p.useGradle("shared")
	o := p.run(verdict.Broken, quick+"--count 5")
	o.require(o.arm("clean").TestsRun == 10, "want two receipts in each attempt")
	o.only("sums.SumTest#carries the one")
	p.run(verdict.Stable, quick+"--count 1", "SumTest > adds two numbers()")
}
