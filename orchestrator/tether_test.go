package orchestrator

import (
	"fmt"
	"io"
	"os/exec"
	"testing"
)

func TestATetherHoldsFromTheCommandsStart(t *testing.T) {
	// repro may be killed before it has told the guard of the command.
	for script, told := range map[string]bool{"sleep 1000 & echo; wait": false, "exec setsid sh -c 'sleep 1000 & echo; wait'": true} {
		if _, err := exec.LookPath("setsid"); told && err != nil {
			continue // macOS has none
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		printed, _ := cmd.StdoutPipe()
		tether, err := tie(cmd)
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		_, _ = printed.Read(make([]byte, 1))
		if told {
			_, _ = fmt.Fprintln(tether.line, cmd.Process.Pid)
		}
		_ = tether.line.Close()
		_, _ = io.Copy(io.Discard, printed) // ends with the last of them
		if _, _ = tether.guard.Wait(), cmd.Wait(); cmd.ProcessState.Exited() {
			t.Errorf("%s: %v, want it killed", script, cmd.ProcessState)
		}
	}
}
