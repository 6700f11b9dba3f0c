package header

import (
	"testing"
)

func TestAnswer(t *testing.T) {
	if answer != 42 {
		t.Fatal(answer)
	}
}
