package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"repro/workers/wire"
)

// furnish gives the slot what any machine has: its user, a HOME, temporary folders and localhost.
// An unprivileged agent must find them there.
func (s *slot) furnish() error {
	if unprivileged() {
		return nil
	}
	err := errors.Join(
		addLine("/etc/passwd", fmt.Sprintf("%s:x:%d:%[2]d:%[1]s:%[3]s:/bin/sh", wire.UserName, wire.UserID, wire.HomeDir)),
		addLine("/etc/group", fmt.Sprintf("%s:x:%d:", wire.UserName, wire.UserID)),
		// The workspace belongs to the test user, and git distrusts that when run as root.
		addLine("/etc/gitconfig", "[safe] directory = *"),
	)
	if !s.setup.HostNet {
		err = errors.Join(err, addLine("/etc/hosts", "127.0.0.1 localhost "+wire.Hostname+"\n::1 localhost ip6-localhost"))
	}
	for _, dir := range wire.ScratchDirs {
		mode := fs.ModeSticky | 0o777
		if dir == wire.HomeDir {
			mode = 0o755
		}
		err = errors.Join(err, os.MkdirAll(dir, 0o755), os.Chmod(dir, mode))
	}
	if s.switchesUser() {
		err = errors.Join(err, os.Chown(wire.HomeDir, wire.UserID, wire.UserID))
	}
	return err
}

func addLine(path, line string) error {
	text := readText(path)
	if strings.Contains(text, line) {
		return nil
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+line+"\n"), 0o644))
}

// writeProtect stands in for a read-only mount.
func writeProtect(dir string) error {
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.Mode()&fs.ModeSymlink != 0 || info.Mode()&0o222 == 0 {
			return err
		}
		return os.Chmod(path, info.Mode()&^0o222)
	})
}
