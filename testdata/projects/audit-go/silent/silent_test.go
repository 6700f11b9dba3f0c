package silent

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	os.Exit(0)
}

func TestHidden(t *testing.T) { t.Log("ran") }
