package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A SourceError is a folder that cannot be merged.
type SourceError string

func (e SourceError) Error() string { return string(e) }

// snapshot opens a copy, made in scratch, of the store in dir. SQLite would write beside a database even to read it, and an earlier format has to migrate.
func (s *Store) snapshot(dir, scratch string) (*Store, error) {
	theirs, err := os.Stat(filepath.Join(dir, database))
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil || !theirs.Mode().IsRegular() {
		return nil, SourceError("it is not a store; name a folder that holds " + database)
	}
	if ours, err := os.Stat(filepath.Join(s.dir, database)); err == nil && os.SameFile(ours, theirs) {
		return nil, SourceError("it is the store that is being merged into; name another, or choose that one with --store")
	}
	if err := copyAtRest(dir, scratch); err != nil {
		return nil, err
	}
	other, err := connect(filepath.Join(scratch, database))
	if err != nil {
		return nil, err
	}
	if version, err := other.format(); err != nil || version < 1 {
		return nil, errors.Join(SourceError(fmt.Sprintf("it is not a store: its %s is damaged, or is not repro's", database)), other.Close())
	}
	if err := other.migrate(); err != nil {
		return nil, errors.Join(err, other.Close())
	}
	return other, nil
}

// copyAtRest copies a database with its write-ahead log, which fit together only if neither changed meanwhile.
func copyAtRest(from, to string) error {
	const tries = 5
	names := []string{database, database + "-wal"}
	stamp := func() (text string) {
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(from, name)); err == nil {
				text += fmt.Sprintln(name, info.Size(), info.ModTime())
			}
		}
		return text
	}
	for range tries {
		before := stamp()
		for _, name := range names {
			_ = os.Remove(filepath.Join(to, name))
			if err := copyFile(filepath.Join(from, name), filepath.Join(to, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if stamp() == before {
			return nil
		}
	}
	return errors.New("a command is writing to it; merge it once that has ended")
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
