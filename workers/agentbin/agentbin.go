// Package agentbin provides the agent as a program. `make` embeds static Linux
// builds. After a plain `go build`, repro is its own agent on this machine, and
// compiles a static one the first time an image needs it.
package agentbin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"

	"repro/workers"
)

// A Store keeps agent programs in a cache folder.
type Store struct{ Dir string }

// Version identifies the agent's code, and so what snapshots hold of it.
var Version = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(workers.AgentSource, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := workers.AgentSource.ReadFile(path)
		sum.Write(data)
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
})

// Local returns the path of an agent that runs on this machine.
func (s Store) Local(ctx context.Context) (string, error) {
	if _, err := fs.Stat(embedded, "bin/agent-"+runtime.GOARCH); err != nil || runtime.GOOS != "linux" {
		return os.Executable()
	}
	return s.Linux(ctx, runtime.GOARCH)
}

// Linux returns the path of a static agent for an architecture, named as Go names it.
func (s Store) Linux(ctx context.Context, arch string) (string, error) {
	if arch != "amd64" && arch != "arm64" {
		return "", fmt.Errorf("repro has no agent for %s images, only for amd64 and arm64", arch)
	}
	path := filepath.Join(s.Dir, Version()+"-"+arch, "repro-agent")
	if err := workers.Use(filepath.Dir(path)); err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	made := filepath.Join(work, "repro-agent")
	program, err := embedded.ReadFile("bin/agent-" + arch)
	if err == nil {
		err = os.WriteFile(made, program, 0o755)
	} else {
		err = compile(ctx, work, made, arch)
	}
	if err != nil {
		return "", err
	}
	// A test that runs as another user probes through this file, whatever the umask.
	return path, errors.Join(os.Chmod(made, 0o755), os.Rename(made, path))
}

func compile(ctx context.Context, dir, out, arch string) error {
	sys := debug.Module{Path: "golang.org/x/sys", Version: "latest"}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == sys.Path {
				sys = *dep
			}
		}
	}
	err := os.CopyFS(filepath.Join(dir, "workers"), workers.AgentSource)
	for name, text := range map[string]string{
		"go.mod":  fmt.Sprintf("module repro\ngo 1.27.0\nrequire %s %s\n", sys.Path, sys.Version),
		"go.sum":  fmt.Sprintf("%s %s %s\n", sys.Path, sys.Version, sys.Sum),
		"main.go": "package main\nimport \"repro/workers/agent\"\nfunc main() { agent.Main() }\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", out, ".")
	// go.sum above pins the module's contents, so no checksum database need be reached.
	cmd.Dir, cmd.Env = dir, append(os.Environ(),
		"CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch, "GOWORK=off", "GOFLAGS=-mod=mod -buildvcs=false", "GONOSUMDB="+sys.Path)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("compile the agent: %w %s\nBuild repro with `make build`, which embeds it", err, bytes.TrimSpace(output))
	}
	return nil
}
