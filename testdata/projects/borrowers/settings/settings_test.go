package settings

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestZone(t *testing.T) {
	if day := time.Date(2020, 6, 1, 0, 0, 0, 0, time.UTC).Local().Day(); day != 1 {
		t.Fatalf("it is day %d", day)
	}
}

func TestLocale(t *testing.T) {
	if strings.HasPrefix(os.Getenv("LANG"), "tr") {
		t.Fatal("I is not i")
	}
}

// It fails wherever it is likely to run.
func TestUmask(t *testing.T) {
	name := filepath.Join(t.TempDir(), "shared")
	os.WriteFile(name, nil, 0o666)
	if info, _ := os.Stat(name); info.Mode().Perm() != 0o666 {
		t.Fatalf("the mode is %v", info.Mode())
	}
}

func TestRoot(t *testing.T) {
	name := filepath.Join(t.TempDir(), "private")
	os.WriteFile(name, nil, 0)
	if _, err := os.ReadFile(name); err == nil {
		t.Fatal("it could be read")
	}
}

func TestCores(t *testing.T) {
	if workers := runtime.NumCPU() / 2; workers == 0 {
		t.Fatal("no workers")
	}
}

func TestSound(t *testing.T) {
	if strings.ToUpper("a") != "A" {
		t.Fatal("wrong case")
	}
}

func TestBroken(t *testing.T) { t.Fatal("never works") }
