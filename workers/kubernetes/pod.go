package kubernetes

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	batch "k8s.io/api/batch/v1"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"repro/workers"
	"repro/workers/agent"
	"repro/workers/wire"
)

// bootstrap answers each empty line with the architecture and what the image lacks, since what it printed before repro
// listened would be lost. Then it takes a size and the agent. head may read ahead, so nothing
// follows until it says that it is ready. The kubelet's variables would tell a test that it has credentials.
const bootstrap = `set -e
unset KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT KUBERNETES_SERVICE_PORT_HTTPS KUBERNETES_PORT KUBERNETES_PORT_443_TCP
unset KUBERNETES_PORT_443_TCP_ADDR KUBERNETES_PORT_443_TCP_PORT KUBERNETES_PORT_443_TCP_PROTO
while read -r size || exit 0; [ -z "$size" ]; do echo $(uname -m; command -v "${CC:-gcc}" >/dev/null || echo cc); done
head -c "$size" >` + wire.AgentPath + `
chmod 555 ` + wire.AgentPath + `
echo ` + ready + `
exec ` + wire.AgentPath + " " + agent.ServeArg

const ready = "ready"

// A pod is a running one, with a stream to its first process.
type pod struct {
	job, node, imageID, arch string
	compiles                 bool // it has a C compiler

	stdin  *io.PipeWriter
	stdout *bufio.Reader
	stderr *workers.Tail
	close  func()
}

// open starts a pod, which then waits for the agent.
func (b *Backend) open(ctx context.Context, s spec) (_ *pod, err error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	var job batch.Job
	// An interrupt must not cut this short, because a Job that was never heard of could not be removed.
	if err := call(context.WithoutCancel(ctx), b.jobs(http.MethodPost), b.job(s), &job); err != nil {
		return nil, fmt.Errorf("create a Job: %w", err)
	}
	p := &pod{job: job.Name, stderr: &workers.Tail{}, close: func() { _ = b.remove(job.Name) }}
	defer func() {
		if err != nil {
			p.close()
			err = fmt.Errorf("start a pod of %s: %w", s.image, err)
		}
	}()
	running, err := b.await(ctx, job.Name)
	if err != nil {
		return nil, err
	}
	p.node, p.imageID = running.Spec.NodeName, status(running).ImageID
	if err := b.attach(p, running.Name); err != nil {
		return nil, err
	}
	if err := p.greet(ctx); err != nil {
		return nil, err
	}
	return p, b.setLife(ctx, job.Name, slotLife)
}

// attach opens the pod's one stream. When that closes, so does its standard input.
func (b *Backend) attach(p *pod, name string) error {
	request := b.get("pods").Name(name).SubResource("attach").Param("container", container)
	url := request.Param("stdin", "true").Param("stdout", "true").Param("stderr", "true").URL()
	websocket, err1 := remotecommand.NewWebSocketExecutor(b.config, http.MethodGet, url.String())
	spdy, err2 := remotecommand.NewSPDYExecutor(b.config, http.MethodPost, url)
	executor, err3 := remotecommand.NewFallbackExecutor(websocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	theirIn, stdin := io.Pipe()
	stdout, theirOut := io.Pipe()
	ctx, hangUp := context.WithCancel(context.Background())
	go func() {
		defer hangUp()
		err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: theirIn, Stdout: theirOut, Stderr: p.stderr})
		if err != nil && ctx.Err() == nil {
			_, _ = fmt.Fprint(p.stderr, err)
		}
		_, _ = theirIn.Close(), theirOut.Close()
	}()
	remove := p.close
	p.stdin, p.stdout, p.close = stdin, bufio.NewReader(stdout), sync.OnceFunc(func() {
		_ = stdin.Close()
		select {
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
		hangUp()
		_ = stdout.Close()
		remove()
	})
	return nil
}

// converse bounds an exchange with the bootstrap, and explains its failure.
func (p *pod) converse(ctx context.Context, limit time.Duration, exchange func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errors.New("the pod does not answer"))
	defer cancel()
	stop := context.AfterFunc(ctx, p.close)
	if err := exchange(ctx); stop() && err == nil {
		return nil
	}
	return cmp.Or(context.Cause(ctx), fmt.Errorf("%w as it began: %s", workers.ErrLost, cmp.Or(strings.TrimSpace(p.stderr.String()), "its stream ended")))
}

// greet learns the pod's architecture.
func (p *pod) greet(ctx context.Context) error {
	return p.converse(ctx, lease*2/3, func(ctx context.Context) error {
		answered, asked := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(asked)
			for ctx.Err() == nil {
				_, _ = io.WriteString(p.stdin, "\n")
				select {
				case <-answered:
					return
				case <-time.After(500 * time.Millisecond):
				}
			}
		}()
		line, err := p.stdout.ReadSlice('\n')
		close(answered)
		<-asked
		arch, lacks, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		p.arch, p.compiles = strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(arch), lacks == ""
		return err
	})
}

// run starts a pod with the agent in it.
func (b *Backend) run(ctx context.Context, s spec) (*workers.Agent, error) {
	path, err := b.Agents.Linux(ctx, s.arch)
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := b.open(ctx, s)
	if err != nil {
		return nil, err
	}
	err = p.converse(ctx, 5*time.Minute, func(context.Context) error {
		go func() { _, _ = fmt.Fprintf(p.stdin, "%d\n%s", len(program), program) }()
		for { // past the answers to further greetings
			if line, err := p.stdout.ReadSlice('\n'); err != nil || string(line) == ready+"\n" {
				return err
			}
		}
	})
	if err != nil {
		p.close()
		return nil, fmt.Errorf("send the agent to a pod of %s: %w", s.image, err)
	}
	worker := workers.Connect(p.stdout, p.stdin, p.stderr, p.close)
	worker.Machine, worker.OutOfMemory = p.node, func() bool { return b.outOfMemory(p.job) }
	worker.Watch(maxSilence)
	return worker, nil
}
