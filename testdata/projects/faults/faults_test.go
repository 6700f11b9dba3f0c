// Package faults holds tests that abuse their worker. They do nothing anywhere else.
package faults

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

func inWorker(t *testing.T) {
	if os.Getenv("HOME") != "/home/repro" {
		t.Skip("only for a worker")
	}
}

func TestIgnoresSignals(t *testing.T) {
	inWorker(t)
	signal.Ignore(syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGINT, syscall.SIGHUP)
	time.Sleep(time.Hour)
}

func TestPrintsAGigabyte(t *testing.T) {
	inWorker(t)
	block := bytes.Repeat(append(bytes.Repeat([]byte("x"), 99), '\n'), 10_000)
	for range 1000 {
		os.Stdout.Write(block)
	}
}

// It passes if a limit stops it, and leaves all its children behind.
func TestForksWithoutEnd(t *testing.T) {
	inWorker(t)
	exec.Command("sh", "-c", `i=0; while [ $i -lt 6000 ]; do sleep 1000 & i=$((i+1)); [ $i != 1000 ] || : >many; done; : >unlimited`).Run()
	if _, err := os.Stat("unlimited"); err == nil {
		t.Fatal("nothing stopped it")
	}
	if _, err := os.Stat("many"); err != nil {
		t.Fatal("it stopped early")
	}
}

func TestKillsItsGroup(t *testing.T) {
	inWorker(t)
	syscall.Kill(0, syscall.SIGKILL)
}

func TestDeletesItsWorkspace(t *testing.T) {
	inWorker(t)
	dir, _ := os.Getwd()
	if _, err := os.Stat("go.mod"); err != nil {
		t.Fatal(err)
	}
	os.RemoveAll(dir)
	if _, err := os.Stat(dir + "/go.mod"); err == nil {
		t.Fatal("it is still there")
	}
}
