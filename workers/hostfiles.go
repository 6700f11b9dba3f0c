package workers

import (
	"io/fs"
	"os"
	"path/filepath"

	"repro/workers/agent"
)

// RemoveAll is os.RemoveAll for trees with folders that their owner may not enter or write to.
func RemoveAll(dir string) error { return agent.RemoveAll(dir) }

// MakeReadable gives a tree the modes that umask 022 would have, whatever the
// user's own, since tests may run as someone else.
func MakeReadable(dir string) error {
	return filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.Type()&fs.ModeSymlink != 0 {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		owner := info.Mode() & 0o700
		if mode := owner | owner&0o500>>3 | owner&0o500>>6; info.Mode().Perm() != mode {
			return os.Chmod(name, mode)
		}
		return nil
	})
}

// HostVariables returns those of the named variables that are set, as NAME=value.
func HostVariables(names []string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// BelowHome returns a host file's place below another HOME: the same as below the user's, or else at its top.
func BelowHome(file string) string {
	home, _ := os.UserHomeDir()
	if name, err := filepath.Rel(home, file); err == nil && filepath.IsLocal(name) {
		return name
	}
	return filepath.Base(file)
}
