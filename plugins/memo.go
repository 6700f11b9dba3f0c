package plugins

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"strings"
)

// Recall returns what Remember was told of a program on the host, unless that has been replaced since. It spares a
// probe the start of a slow program. The program must be no shim, whose answer depends on more than its own file.
func (t Turn) Recall(program string) (said string, ok bool) {
	data, _ := os.ReadFile(t.memo(program))
	return strings.CutSuffix(string(data), "\x00") // which shows that it was written whole
}

// Remember keeps what a program said of itself. If that fails, the next command asks again.
func (t Turn) Remember(program, said string) {
	_ = os.MkdirAll(t.Helpers, 0o755)
	_ = os.WriteFile(t.memo(program), []byte(said+"\x00"), 0o600)
}

func (t Turn) memo(program string) string {
	info, err := os.Stat(program)
	if err != nil || t.Helpers == "" {
		return ""
	}
	return path.Join(t.Helpers, fmt.Sprintf("said-%.12x", sha256.Sum256(Pack([]any{program, info.Size(), info.ModTime()}))))
}
