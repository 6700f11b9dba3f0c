package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

// A remote is a private engine that repro reaches as if it were on another machine.
type remote struct {
	t        *testing.T
	dir, url string
	flags    []string
}

func (r *remote) up() {
	_, err := output(nil, append([]string{top + "/.ci/engine", "up", r.dir}, r.flags...)...)
	need(r.t, err)
}

func (r *remote) down() {
	_, err := output(nil, top+"/.ci/engine", "down", r.dir)
	must(r.t, err)
}

func (r *remote) signal(signal syscall.Signal) {
	if text, err := os.ReadFile(r.dir + "/pid"); err == nil {
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		must(r.t, err)
		must(r.t, syscall.Kill(pid, signal))
	}
}

// shell runs a line in which the docker command uses this engine.
func (r *remote) shell(line string) string {
	out, err := output([]string{"DOCKER_HOST=unix://" + r.dir + "/docker.sock"}, "bash", "-eo", "pipefail", "-c", line)
	must(r.t, err)
	return out
}

func (r *remote) awaitEmpty() {
	eventually(r.t, func() bool { return r.shell("docker ps --all --quiet") == "" })
}

func listen(t *testing.T) (net.Listener, int) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l, l.Addr().(*net.TCPAddr).Port
}

// unusedPort returns one below those that the kernel hands out, so that no other test takes it before it is used.
func unusedPort() int {
	for {
		port := int(nextPort.Add(1)) + 20000
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && l.Close() == nil {
			return port
		}
	}
}

var nextPort atomic.Int32

// certify writes one certificate that is the authority, the server and the client.
func certify(t *testing.T, dir string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	cert, err1 := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, err2 := x509.MarshalPKCS8PrivateKey(key)
	must(t, errors.Join(err1, err2))
	for name, block := range map[string]*pem.Block{
		"ca": {Type: "CERTIFICATE", Bytes: cert}, "cert": {Type: "CERTIFICATE", Bytes: cert}, "key": {Type: "PRIVATE KEY", Bytes: private},
	} {
		must(t, os.WriteFile(filepath.Join(dir, name+".pem"), pem.EncodeToMemory(block), 0o600))
	}
}

// serveSSH starts an sshd on loopback, and writes to dir an ssh that knows only its keys. Only root may log in.
func serveSSH(t *testing.T, dir string) (port int) {
	server, err1 := exec.LookPath("sshd")
	client, err2 := exec.LookPath("ssh")
	command, err3 := exec.LookPath("docker")
	need(t, errors.Join(err1, err2, err3))
	_, err1 = output(nil, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+"/id")
	public, err2 := os.ReadFile(dir + "/id.pub")
	must(t, errors.Join(err1, err2, os.MkdirAll("/run/sshd", 0o755))) // sshd insists on that empty folder
	port = unusedPort()
	for name, text := range map[string]string{
		// With MaxStartups 10, a connection too many is always dropped.
		"sshd_config": "ListenAddress 127.0.0.1:PORT\nHostKey DIR/id\nAuthorizedKeysFile DIR/id.pub\nPidFile none\nStrictModes no\nPermitUserRC no\n" +
			"AllowUsers root\nAuthenticationMethods publickey\nMaxStartups 10\nSetEnv HOME=DIR PATH=" + filepath.Dir(command) + ":/usr/bin:/bin\n",
		"ssh_config":  "IdentityFile DIR/id\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile DIR/known_hosts\nKexAlgorithms curve25519-sha256\n",
		"known_hosts": "[127.0.0.1]:PORT ",
		"ssh":         "#!/bin/sh\nexec " + client + " -F DIR/ssh_config \"$@\"\n",
	} {
		if text = strings.NewReplacer("PORT", fmt.Sprint(port), "DIR", dir).Replace(text); name == "known_hosts" {
			text += string(public)
		}
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	sshd := exec.Command(server, "-D", "-e", "-f", dir+"/sshd_config")
	log, err := sshd.StderrPipe()
	must(t, errors.Join(err, sshd.Start()))
	t.Cleanup(func() {
		_ = sshd.Process.Kill()
		_ = sshd.Wait()
	})
	first := make([]byte, 200)
	if n, _ := log.Read(first); !bytes.Contains(first[:n], []byte("listening")) {
		t.Fatalf("sshd: %s", first[:n])
	}
	go func() { _, _ = new(bytes.Buffer).ReadFrom(log) }()
	return port
}

// tinyImage stands in for the default image of a command. Its apt-get only notes what a download is given.
const tinyImage = `root=$(mktemp -d); trap 'rm -r "$root"' EXIT; cd "$root"; mkdir bin
for name in bash sh cat env ls rm sleep; do cp "$(type -P $name)" bin; done
ldd bin/* | grep -o '/[^ ]*\.so[^ :]*' | sort -u | xargs cp --parents --target-directory .
printf '#!/bin/sh\n{ env; ls -AR ~; } >/download 2>&1; exit 0\n' >bin/apt-get; chmod 755 bin/apt-get .
tar -c . | docker import --change 'ENV PATH=/bin' - buildpack-deps:stable`

// A pair is two engines, and the variables with which repro reaches them.
type pair struct {
	ssh, tls *remote
	dir      string
	env      []string
}

func newPair(t *testing.T) pair {
	needRoot(t)
	dir, err := os.MkdirTemp("/var/tmp", "repro") // short, for the sockets
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	certify(t, dir)
	e := pair{dir: dir, ssh: &remote{t: t, dir: dir + "/" + filepath.Base(dir) + "a"}, tls: &remote{t: t, dir: dir + "/" + filepath.Base(dir) + "b"}}
	e.ssh.url = fmt.Sprintf("ssh://root@127.0.0.1:%d%s/docker.sock", serveSSH(t, dir), e.ssh.dir)
	e.tls.url = fmt.Sprint("tcp://127.0.0.1:", unusedPort())
	e.tls.flags = []string{"--host", e.tls.url, "--tlsverify", "--tlscacert", dir + "/ca.pem", "--tlscert", dir + "/cert.pem", "--tlskey", dir + "/key.pem"}
	for _, r := range e.both() {
		t.Cleanup(func() {
			r.signal(syscall.SIGCONT)
			r.down()
		})
		r.up()
		r.shell(tinyImage)
	}
	e.env = []string{
		"PATH=" + dir + ":" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + dir, "DOCKER_HOST=", "DOCKER_CONFIG=" + dir, "DOCKER_CERT_PATH=" + dir, "DOCKER_TLS_VERIFY=1",
		"REPRO_BACKEND=docker", "REPRO_ENGINE=" + e.ssh.url + "," + e.tls.url, "REPRO_PROFILE=clean", "REPRO_HOST_COUNT=0",
	}
	return e
}

func (e pair) both() []*remote { return []*remote{e.ssh, e.tls} }

func (e pair) project(t *testing.T) *project {
	p := newProject(t, "sandbox", "projects/command")
	p.env = append(p.env, e.env...)
	return p
}

const heldCount = 20

// hold starts a run of a script with one slot on each engine, and returns once an attempt waits in both.
// finish lets those go on, and returns how the run ended.
func hold(t *testing.T, p *project, settings, script string) (cmd *exec.Cmd, finish func() outcome) {
	port, line, arrived, open := gate(t, 3)
	p.configure(fmt.Sprintf("forward: [%d]\n%s", port, settings))
	cmd, wait := p.start("run", "--format", "json", "--count", fmt.Sprint(heldCount), "--jobs", "2", "--timeout", "10m", "--check", "--", "bash", "-c", line+" && "+script)
	await(arrived, wait)
	await(arrived, wait)
	return cmd, func() outcome {
		open()
		return wait()
	}
}

// whole requires exactly the planned results, and no failure.
func (o outcome) whole() (outcome, verdict.Arm) {
	o.t.Helper()
	o = o.decoded()
	arm, sum := o.arm("clean"), 0
	for _, n := range arm.Machines {
		sum += n
	}
	o.require(o.code == 0 && o.Verdict == verdict.Stable && arm.Attempts == heldCount && sum == heldCount, "want %d results and no failure", heldCount)
	return o, arm
}

// loses requires that a run outlives what happens to one engine.
func (e pair) loses(t *testing.T, r *remote, fault func(), why string) {
	_, finish := hold(t, e.project(t), "", "true")
	fault()
	o, arm := finish().whole()
	o.require(arm.Errors > 0, "the lost attempt should be counted as lost")
	o.contains(o.stderr, r.url+" "+why)
}

func (e pair) freezes(t *testing.T, r *remote) {
	defer r.awaitEmpty()
	defer r.signal(syscall.SIGCONT)
	e.loses(t, r, func() { r.signal(syscall.SIGSTOP) }, "was silent")
}

func TestSeveralEngines(t *testing.T) {
	sideBySide(t)
	e := newPair(t)

	t.Run("both work, with only what is listed", func(t *testing.T) {
		p := e.project(t)
		p.env = append(p.env, "STRAY=private", "HTTPS_PROXY=http://me:private@127.0.0.1:1", "FOR_TESTS=1", "FOR_FETCH=1")
		p.write("local.mk", "") // ignored by git
		const settings = "pass_env: [FOR_TESTS]\nfetch: {pass_env: [FOR_FETCH]}\n"
		const script = `seen=$(env; cat /download) && [[ $seen = *FOR_TESTS=1*FOR_FETCH=1* && $seen != *priv[a]te* && $seen != *ca[.]pem* && -e Makefile && ! -e local.mk ]]`
		_, finish := hold(t, p, settings, script)
		o, arm := finish().whole()
		o.require(arm.Machines[e.ssh.url] > 0 && arm.Machines[e.tls.url] > 0, "want attempts on both engines")
		o.require(strings.Count(o.stderr, "copying the build") == 1 && strings.Count(o.stderr, "differs") == 1, "want one copy, and one word on the images")
	})

	t.Run("a wide run from the kept snapshot", func(t *testing.T) {
		onlyIfThorough(t)
		p := e.project(t)
		p.run(verdict.Stable, "--count 1 --check -- sleep 2")
		o := p.run(verdict.Stable, "--count 100 --jobs 40 --check -- sleep 2") // more connections than sshd takes at once
		o.require(!strings.Contains(o.stderr, "building") && !strings.Contains(o.stderr, "copying"), "both engines should have kept the snapshot")
		o.require(len(o.arm("clean").Machines) == 2 && o.arm("clean").Errors == 0 && !strings.Contains(o.stderr, "refused"), "want both engines, and no loss")
	})

	t.Run("setup changes each image", func(t *testing.T) {
		onlyIfThorough(t)
		_, finish := hold(t, e.project(t), "setup: ['echo >/outside', 'echo >inside', 'rm Makefile']", "[[ -e /outside && -e inside && ! -e Makefile ]]")
		finish().whole()
	})

	t.Run("hunt lends nothing", func(t *testing.T) {
		p := e.project(t)
		p.write("local.mk", "")
		o := p.repro("hunt", "--format", "json", "--host-count", "5", "--check", "--", "cat", "local.mk").decoded()
		o.require(o.Verdict == verdict.Borrowed && o.arm("clean").Attempts > 0, "the file should be missed")
		for _, arm := range o.Arms {
			o.require(arm.Profile == "host" || arm.Failed == arm.Attempts, "a worker had the file under %s", arm.Profile)
		}
		if *thorough { // through their sockets, the same engines are lent it
			local := "unix://" + e.ssh.dir + "/docker.sock,unix://" + e.tls.dir + "/docker.sock"
			p.hunt(verdict.Borrowed, "--engine "+local+" --host-count 5 --check -- cat local.mk").cause("file", "local.mk")
		}
	})

	t.Run("contexts, doctor and an absent engine", func(t *testing.T) {
		p := e.project(t)
		p.env = append(p.env, "DOCKER_TLS_VERIFY=", "DOCKER_CERT_PATH="+t.TempDir())
		p.shell(fmt.Sprintf("docker context create one --docker host=%s && docker context create two --docker host=%s,ca=%[3]s/ca.pem,cert=%[3]s/cert.pem,key=%[3]s/key.pem",
			e.ssh.url, e.tls.url, e.dir))
		o := p.repro("doctor", "--engine", "one", "--engine", "two")
		o.require(o.code == 0, "doctor should pass")
		o.contains(o.stdout, e.ssh.url, e.tls.url)
		stranger := strings.Replace(e.ssh.url, "root@", "stranger@", 1)
		o = p.repro("doctor", "--engine", stranger+",two")
		o.require(o.code == 4, "doctor should fail")
		o = p.run(verdict.Error, "--engine two,"+stranger+" --check -- true")
		o.contains(o.Error, stranger, "Permission denied")
	})

	t.Run("kill", func(t *testing.T) {
		cmd, finish := hold(t, e.project(t), "", "true")
		must(t, cmd.Process.Kill())
		defer finish()
		for _, r := range e.both() {
			r.awaitEmpty()
		}
	})

	t.Run("freeze over TLS", func(t *testing.T) { e.freezes(t, e.tls) })

	t.Run("freeze over SSH", func(t *testing.T) {
		onlyIfThorough(t)
		e.freezes(t, e.ssh)
	})

	t.Run("packages that were fetched in the image", func(t *testing.T) {
		onlyIfThorough(t)
		p := newProjectIn(t, "docker", "projects/pytest", "python")
		archive := filepath.Join(t.TempDir(), "image.tar")
		docker(t, "save", "--output", archive, image(t, "python"))
		for _, r := range e.both() {
			r.shell("docker load --input " + archive)
		}
		p.env = append(p.env, e.env...)
		p.env = append(p.env, "SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt")
		preparePytest(p)
		p.configure("fetch: {pass_env: [SSL_CERT_FILE, HTTPS_PROXY, https_proxy]}")
		o := p.run(verdict.Stable, pytestSpecimen+"test_passes --count 40")
		o.require(len(o.arm("clean").Machines) == 2 && !strings.Contains(o.stderr, "differs"), "want attempts on both engines, in one image")
	})

	t.Run("clean", func(t *testing.T) {
		o := e.project(t).repro("clean")
		for _, r := range e.both() {
			left := r.shell("docker images --quiet --filter label=repro.owner; docker volume ls --quiet")
			o.require(o.code == 0 && left == "", "%s still has %s", r.url, left)
		}
	})

	t.Run("stop over TLS", func(t *testing.T) {
		onlyIfThorough(t)
		defer e.tls.up()
		e.loses(t, e.tls, e.tls.down, "stopped")
	})

	t.Run("the only engine restarts", func(t *testing.T) {
		onlyIfThorough(t)
		p := e.project(t)
		p.env = append(p.env, "REPRO_ENGINE="+e.tls.url)
		_, finish := hold(t, p, "", "true")
		e.tls.down()
		e.tls.up()
		o := finish().decoded()
		arm := o.arm("clean")
		o.require(arm.Failed == 0 && arm.Attempts >= 3 && (o.Verdict == verdict.Error || arm.Attempts == heldCount), "want the attempts kept, and no failure")
		e.tls.awaitEmpty()
	})

	t.Run("the only engine freezes", func(t *testing.T) {
		onlyIfThorough(t)
		p := e.project(t)
		p.env = append(p.env, "REPRO_ENGINE="+e.tls.url)
		_, finish := hold(t, p, "", "true")
		defer e.tls.awaitEmpty()
		defer e.tls.signal(syscall.SIGCONT)
		e.tls.signal(syscall.SIGSTOP)
		o := finish().decoded()
		o.require(o.Verdict == verdict.Error && o.arm("clean").Failed == 0 && o.arm("clean").Attempts >= 3, "want the attempts kept, and no failure")
		o.contains(o.Error, e.tls.url+" was silent")
	})

	t.Run("stop over SSH", func(t *testing.T) { e.loses(t, e.ssh, e.ssh.down, "stopped") })
}
