package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"repro/plugins"
	"repro/workers"
	"repro/workers/wire"
)

const (
	// recordLife is as long as Maven and Gradle themselves trust a version that is not pinned.
	recordLife = 24 * time.Hour
	// maxEdits bounds the bytes that a rebuild is sent.
	maxEdits = 8 << 20
)

// A fetchRecord lets later commands do without a fetch, while only code changes.
type fetchRecord struct {
	Code   plugins.Code
	Digest string // of all other files
	State  json.RawMessage
}

// A baseRecord lets later commands build on top of a snapshot. See checkout.Tree.Edits.
type baseRecord struct {
	Key, Shape string
	Edited     []string
	Seen       time.Time
}

// recall returns a recent record, or the zero value. Records lie where no build can write.
func recall[T any](c *compilation, name string) (record T) {
	file := filepath.Join(c.Helpers, name)
	if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()).Abs() < recordLife {
		data, _ := os.ReadFile(file)
		record, _ = plugins.Unpack[T](data)
	}
	return record
}

// remember may fail, which only costs the next command time.
func (c *compilation) remember(name string, record any) {
	_ = os.MkdirAll(c.Helpers, 0o755)
	_ = os.WriteFile(filepath.Join(c.Helpers, name), plugins.Pack(record), 0o600)
}

// isCode is nil where no record may be used: for a driver that names no code, and for a source that is not the tree.
func (c *compilation) isCode(code plugins.Code) func(file string) bool {
	match, err1 := regexp.Compile(code.Match)
	except, err2 := regexp.Compile(code.Except)
	if code.Match == "" || errors.Join(err1, err2) != nil || c.source.Digest != c.tree.Digest || c.vettedSource().Digest != c.tree.Digest {
		return nil
	}
	return func(file string) bool {
		return match.MatchString(file) && (code.Except == "" || !except.MatchString(file))
	}
}

func (c *compilation) fetchName() string {
	p, args := c.project, c.BuildArgs
	if c.foreign != nil {
		args = c.foreign.fetchArgs
	}
	parts := []any{c.Version, c.Deps, p.version, p.info, p.Dir, p.Selection, p.toolchain, args}
	if p.toolchain.FetchInImage {
		parts = append(parts, c.backend.Info(), c.image.ID)
	}
	return "fetch-" + digest(parts...)
}

func (c *compilation) keepFetch(r fetchRecord) {
	if code := c.isCode(r.Code); code != nil {
		r.Digest = c.tree.DigestWithout(code)
		c.remember(c.fetchName(), r)
	}
}

func (c *compilation) earlierFetch() (fetchRecord, bool) {
	r := recall[fetchRecord](c, c.fetchName())
	code := c.isCode(r.Code)
	return r, code != nil && r.Digest == c.tree.DigestWithout(code)
}

// keepBase leaves out a build with setup lines, which may read any file.
func (c *compilation) keepBase(declared plugins.Code) {
	if code := c.isCode(declared); code != nil && c.built.Rebuilds && len(c.Setup) == 0 && c.rev == "" {
		r := baseRecord{Key: c.key, Seen: c.tree.Seen}
		r.Shape, r.Edited = c.tree.Edits(code, r.Seen)
		c.remember("base-"+c.kind, r)
	}
}

var errNoBase = errors.New("no earlier build differs only by edits to code")

// earlierBase returns a snapshot, and the files that bring its checkout up to date.
func (c *compilation) earlierBase(ctx context.Context, declared plugins.Code) (base workers.Snapshot, edits []wire.File, err error) {
	r := recall[baseRecord](c, "base-"+c.kind)
	shape, edited := c.tree.Edits(c.isCode(declared), r.Seen)
	if edited = plugins.Set(edited, r.Edited); shape != r.Shape || len(edited) == 0 || c.rev != "" {
		return base, nil, errNoBase
	}
	base, ok := c.backend.Find(ctx, r.Key, c.source)
	room := int64(maxEdits)
	for _, name := range edited {
		file := filepath.Join(c.readable, name)
		info, err := os.Lstat(file)
		if !ok || err != nil || !info.Mode().IsRegular() || info.Size() > room {
			return base, nil, errNoBase
		}
		// With no time of its own it gets the worker's, by which tools see that it is new.
		f := wire.File{Path: name, Mode: 0o644}
		if info.Mode()&0o100 != 0 {
			f.Mode = 0o755
		}
		if f.Data, err = os.ReadFile(file); err != nil {
			return base, nil, err
		}
		room, edits = room-info.Size(), append(edits, f)
	}
	if !c.tree.StillHas(edited) {
		err = c.checkDrift(ctx, c.tree)
	}
	return base, edits, err
}
