package plugins

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAMemoLastsAsLongAsItsProgram(t *testing.T) {
	turn, program := Turn{Helpers: filepath.Join(t.TempDir(), "new")}, filepath.Join(t.TempDir(), "tool")
	for _, version := range []string{"1.9", "1.10"} {
		if err := os.WriteFile(program, []byte(version), 0o755); err != nil {
			t.Fatal(err)
		}
		if said, ok := turn.Recall(program); ok {
			t.Errorf("recalled %q of a new program", said)
		}
		turn.Remember(program, version)
		if said, ok := turn.Recall(program); !ok || said != version {
			t.Errorf("recalled %q, want %q", said, version)
		}
	}
}
