package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"repro/orchestrator/verdict"
)

// standIn tags an image as the official one for the host's Go, so that no test pulls that.
func standIn(t *testing.T, tag string) (official string) {
	needOwnEngine(t)
	version, err := output(nil, "go", "env", "GOVERSION")
	must(t, err)
	official = "golang:" + strings.TrimPrefix(version, "go")
	docker(t, "tag", tag, official)
	t.Cleanup(func() { docker(t, "rmi", official) })
	return official
}

// noEngine makes the stored context one whose engine is not running.
func noEngine(t *testing.T) []string {
	env := []string{"DOCKER_CONFIG=" + t.TempDir(), "DOCKER_HOST=", "REPRO_BACKEND=auto"}
	_, err := output(env, "docker", "context", "create", "stopped", "--docker", "host=unix://"+t.TempDir()+"/docker.sock")
	need(t, err)
	_, err = output(env, "docker", "context", "use", "stopped")
	must(t, err)
	return env
}

func TestDefaultImageIsCompletedOnce(t *testing.T) {
	onlyIfThorough(t)
	official := standIn(t, image(t, "go"))
	p := newProject(t, "docker", "projects/cases")
	must(t, os.Remove(filepath.Join(p.dir, "repro.yaml")))
	p.env = append(p.env, "REPRO_BACKEND=auto")

	first := p.run(verdict.Stable, "TestTrivial --locale de_DE.UTF-8 --count 2")
	seen := first.arm("locale=de_DE.UTF-8").Observed
	first.require(seen.Image == official && seen.Locale == "de_DE.UTF-8", "want %s with locales added", official)
	first.contains(first.stderr, "adding")

	second := p.run(verdict.Stable, "TestTrivial --locale de_DE.UTF-8 --count 2")
	second.require(second.Arms[1].Observed.ImageID == seen.ImageID && !strings.Contains(second.stderr, "adding") &&
		!strings.Contains(second.stderr, "in "+official), "the image and the snapshot should be reused")

	first.contains(p.repro("clean", "--backend", "docker").stdout, "Removed")
	left := docker(t, "images", "--quiet", "--filter", "label=repro.owner") + docker(t, "volume", "ls", "--quiet", "--filter", "label=repro.owner")
	first.require(left == "", "clean left %s", left)
}

func TestEngineChoice(t *testing.T) {
	p := newProject(t, "sandbox", "projects/cases")
	p.env = append(p.env, noEngine(t)...)
	o := p.run(verdict.Stable, "TestTrivial --count 2")
	o.require(o.arm("clean").Backend == "sandbox", "with no engine, the sandbox runs the tests")

	dead := "unix://" + t.TempDir() + "/dead.sock"
	for _, args := range []string{"--engine " + dead, "--engine stopped", "--engine absent", "--backend docker", "--image anything"} {
		o = p.run(verdict.Error, "TestTrivial "+args)
		o.contains(o.Error, "engine")
	}
	p.env = append(p.env, "DOCKER_HOST="+dead)
	o = p.run(verdict.Error, "TestTrivial")
	o.contains(o.Error, dead, "--backend sandbox")
	o.require(p.repro("doctor").code == 4, "doctor should fail on a named engine that is dead")
}

func TestEngineByContext(t *testing.T) {
	needOwnEngine(t)
	p := newProject(t, "docker", "projects/cases")
	address, _ := engine()
	p.env = append(p.env, noEngine(t)...)
	_, err := output(p.env, "docker", "context", "create", "running", "--docker", strings.Replace(address[0], "DOCKER_HOST", "host", 1))
	must(t, err)
	o := p.run(verdict.Stable, "TestTrivial --count 2 --engine running")
	o.require(o.arm("clean").Machines[strings.TrimPrefix(address[0], "DOCKER_HOST=")] == 2, "the attempts should name their engine")
}

// registry starts one on loopback that wants the user tester, with the password letmein.
func registry(t *testing.T) string {
	dir := t.TempDir()
	_, err := output(nil, "htpasswd", "-Bbc", dir+"/users", "tester", "letmein")
	need(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := l.Addr().String()
	must(t, l.Close())
	settings := fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %s/data}}\nhttp: {addr: %q}\nauth: {htpasswd: {realm: test, path: %s/users}}\n", dir, address, dir)
	must(t, os.WriteFile(dir+"/settings.yml", []byte(settings), 0o644))
	server := exec.Command("docker-registry", "serve", dir+"/settings.yml")
	need(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	eventually(t, func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	})
	return address
}

func TestPullWithCredentials(t *testing.T) {
	onlyIfThorough(t)
	needOwnEngine(t)
	p := newProject(t, "docker", "projects/cases")
	address, login := registry(t), t.TempDir()
	name := address + "/team/go:1"
	// A layer of its own, so that the pull has something to download.
	p.write("Dockerfile", "FROM "+image(t, "go")+"\nRUN head -c 2000000 /dev/urandom > /pulled\n")
	env, _ := engine()
	_, err := output(append(env, "DOCKER_BUILDKIT=0"), "docker", "build", "--network", "host", "--no-cache", "--tag", name, p.dir)
	must(t, err)
	docker(t, "--config", login, "login", "--username", "tester", "--password", "letmein", address)
	docker(t, "--config", login, "push", name)
	docker(t, "rmi", name)

	p.env = append(p.env, "DOCKER_CONFIG="+t.TempDir())
	o := p.run(verdict.Error, "TestTrivial --image "+name)
	o.contains(o.Error, name, "docker login")

	p.env = append(p.env, "DOCKER_CONFIG="+login)
	o = p.run(verdict.Error, "TestTrivial --image "+address+"/team/absent:1")
	o.contains(o.Error, "team/absent", "--image")
	o = p.run(verdict.Stable, "TestTrivial --count 1 --host-count 0 --image "+name)
	o.contains(o.stderr, "pulling "+name, "downloaded")
	docker(t, "rmi", name)
}

func TestImageFromDockerfile(t *testing.T) {
	sideBySide(t)
	p := newProject(t, "docker", "projects/command")
	p.write("flag/state", "copied")
	p.write("ci/Dockerfile", "FROM "+image(t, "go")+"\nCOPY flag/state /state\nENV MixedCase=from-image\nUSER 1234\nENTRYPOINT [\"false\"]\n")
	p.images = "images: {default: {dockerfile: ci/Dockerfile}}\n"
	p.configure("")
	p.run(verdict.Stable, quick+"--count 1 --check -- sh -c", `[ "$(id -un) $MixedCase $(cat /state)" = "repro from-image copied" ]`)
}
