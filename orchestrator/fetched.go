package orchestrator

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"repro/orchestrator/checkout"
	"repro/plugins"
	"repro/workers"
)

// fetchLife is as long as Maven and Gradle themselves trust a version that is not pinned.
const fetchLife = 24 * time.Hour

// A keptFetch remembers a fetch, where no build can write.
type keptFetch struct {
	file string // empty if none may be kept
	tree *checkout.Tree
}

type fetchRecord struct {
	Code   plugins.Code
	Digest string // of the files that are not code
	State  json.RawMessage
}

func (s *session) keptFetch(p *project, image workers.Image) keptFetch {
	if s.vettedSource().Digest != s.tree.Digest {
		return keptFetch{}
	}
	parts := []any{s.Version, s.Deps, p.version, p.info, p.Dir, p.Selection, p.toolchain, s.BuildArgs}
	if s.foreign != nil {
		parts[len(parts)-1] = s.foreign.fetchArgs
	}
	if p.toolchain.FetchInImage {
		parts = append(parts, s.backend.Info(), image.ID)
	}
	return keptFetch{filepath.Join(s.Helpers, "fetched-"+digest(parts...)), s.tree}
}

// load returns the state of a recent fetch, if only code has changed since.
func (k keptFetch) load() (json.RawMessage, bool) {
	info, err := os.Stat(k.file)
	if err != nil || time.Since(info.ModTime()).Abs() > fetchLife {
		return nil, false
	}
	data, _ := os.ReadFile(k.file)
	r, err := plugins.Unpack[fetchRecord](data)
	return r.State, err == nil && r.Digest != "" && r.Digest == k.digest(r.Code)
}

func (k keptFetch) save(step plugins.Step) {
	if sum := k.digest(step.Code); sum != "" && workers.Use(filepath.Dir(k.file)) == nil {
		_ = os.WriteFile(k.file, plugins.Pack(fetchRecord{step.Code, sum, step.State}), 0o644) // without it, the next build fetches again
	}
}

// digest is empty for a driver that does not say what code is.
func (k keptFetch) digest(code plugins.Code) string {
	match, err1 := regexp.Compile(code.Match)
	except, err2 := regexp.Compile(code.Except)
	if code.Match == "" || k.tree == nil || errors.Join(err1, err2) != nil {
		return ""
	}
	return k.tree.DigestWithout(func(file string) bool {
		return match.MatchString(file) && (code.Except == "" || !except.MatchString(file))
	})
}
