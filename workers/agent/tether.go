package agent

import (
	"fmt"
	"os"
	"syscall"
)

// becomeTethered writes its id to descriptor 3 and becomes a program, or writes to descriptor 4 why it cannot.
// A shell could do that too, but some drop the variables whose names they do not like.
func becomeTethered(program string, argv []string) {
	const guard, refusal = 3, 4
	syscall.CloseOnExec(guard)
	syscall.CloseOnExec(refusal)
	_, err := syscall.Write(guard, fmt.Appendln(nil, os.Getpid()))
	if err == nil {
		err = syscall.Exec(program, argv, os.Environ())
	}
	_, _ = syscall.Write(refusal, fmt.Appendf(nil, "start %s: %v", program, err))
	os.Exit(1)
}
