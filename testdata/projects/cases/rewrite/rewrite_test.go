package rewrite

import (
	"os"
	"testing"
)

func TestRewrite(t *testing.T) {
	old, _ := os.ReadFile("golden")
	if err := os.WriteFile("golden", append(old, '+'), 0o644); err != nil {
		t.Fatal(err)
	}
}
