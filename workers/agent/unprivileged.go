package agent

import (
	"os"
)

// unprivileged reports whether the agent is not root. In a worker it then is the
// test's user, as in a pod: it can change nothing of the image, and modes bind it too.
func unprivileged() bool { return os.Geteuid() != 0 }
