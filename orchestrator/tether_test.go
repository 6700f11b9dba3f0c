package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"repro/workers/agent"
)

// victimArg has the test's program stand in for a repro that its own command kills.
const victimArg = "--victim"

func TestMain(m *testing.M) {
	if agent.Main(); len(os.Args) > 1 && os.Args[1] == victimArg {
		cmd := exec.CommandContext(context.Background(), "sh", "-c", "sleep 1000 & kill -s KILL $PPID; wait")
		cmd.Stdout = os.Stdout
		panic(runTethered(context.Background(), cmd))
	}
	m.Run()
}

func TestATetherHoldsFromTheCommandsStart(t *testing.T) {
	for range 20 {
		_, err := exec.Command(os.Args[0], victimArg).Output() // which ends with the last process that could print
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.Exited() {
			t.Fatalf("got %v, want it killed", err)
		}
	}
}

func TestATetheredCommandRunsAsInATerminal(t *testing.T) {
	run := func(argv ...string) (string, error) {
		var out strings.Builder
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Stdout, cmd.Env = &out, append(os.Environ(), "odd.name=kept")
		err := runTethered(t.Context(), cmd)
		return out.String(), err
	}
	if out, err := run("printenv", "odd.name"); out != "kept\n" || err != nil {
		t.Errorf("got %q and %v, want every variable", out, err)
	}
	if _, err := run("sh", "-c", "kill -s 0 -- -$$"); err != nil {
		t.Errorf("it leads no group: %v", err)
	}
	for _, missing := range []string{"./no-such-program", "no-such-program"} {
		_, err := run(missing)
		if _, exited := errors.AsType[*exec.ExitError](err); exited || !strings.Contains(fmt.Sprint(err), missing) {
			t.Errorf("got %v, want an error that is not the command's own", err)
		}
	}
}
