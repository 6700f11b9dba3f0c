package plugins

import (
	"fmt"
	"strings"
)

// OOMMessage is the message of a failure of KindOOM.
const OOMMessage = "killed for want of memory"

// Ending words a failure that only the process's end shows, with the last lines of text.
func (r Result) Ending(text string) string {
	how := fmt.Sprint("exit status ", r.ExitCode)
	if r.Signal != "" {
		how = "ended by " + r.Signal
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.TrimSuffix(how+": "+strings.Join(lines[max(0, len(lines)-10):], "\n"), ": ")
}
