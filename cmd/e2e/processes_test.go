package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience is far more than any wait needs. It makes a hang fail its own test, which the limit on the whole run would not name.
const patience = 12 * time.Minute

func eventually(t testing.TB, happened func() bool) {
	t.Helper()
	for began := time.Now(); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatal("what the test waits for never happened")
		}
	}
}

// mark returns a variable that every process of the project's commands carries, in a worker or not.
func (p *project) mark(settings string) (marker string) {
	marker = "MARKER=" + p.dir
	p.env = append(p.env, marker)
	p.configure("pass_env: [MARKER]\n" + settings)
	return marker
}

// mentions reports whether a process lives, and has a word in its command line.
func mentions(pid int, word string) bool {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return bytes.Contains(line, []byte(word))
}

// descendants returns the processes below one whose command line holds a word.
func descendants(pid int, word string) (found []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(field)
			if mentions(child, word) {
				found = append(found, child)
			}
			found = append(found, descendants(child, word)...)
		}
	}
	return found
}

// gate returns a command that waits until open is called, and a channel that hears of each arrival. The first few pass.
func gate(t *testing.T, passing int) (port int, line string, arrived <-chan bool, open func()) {
	l, port := listen(t)
	waiting, opened := make(chan bool, 1000), make(chan bool)
	go func() {
		for n := 0; ; n++ {
			c, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				if n >= passing {
					waiting <- true
					<-opened
				}
				_, _ = io.WriteString(c, "\n")
				_ = c.Close()
			}()
		}
	}()
	open = sync.OnceFunc(func() { close(opened) })
	t.Cleanup(open)
	return port, fmt.Sprintf("read </dev/tcp/127.0.0.1/%d", port), waiting, open
}

// start begins a command, and returns a function that waits for its end.
func (p *project) start(args ...string) (cmd *exec.Cmd, wait func() outcome) {
	var stdout, stderr bytes.Buffer
	cmd = p.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(p.t, cmd.Start())
	p.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd, sync.OnceValue(func() outcome {
		_ = cmd.Wait()
		return outcome{t: p.t, code: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
	})
}

// marked returns the processes that have marker among their variables.
func marked(marker string) (pids []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte(marker)) {
			pids = append(pids, path)
		}
	}
	return pids
}

// await waits for an arrival, and fails if the command ends first.
func await(arrived <-chan bool, wait func() outcome) {
	ended := make(chan outcome, 1)
	go func() { ended <- wait() }()
	select {
	case <-arrived:
	case o := <-ended:
		o.require(false, "the command ended early")
	}
}
