package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

// RecipesDir is the folder within a store's that holds recipes, each named after its run and then a hyphen.
const RecipesDir = "recipes"

// A mover rewrites what refers to one store's runs and recipes, so that it holds in another.
type mover struct {
	from, to string
	ids      map[string]string
	recipes  map[string]string // the new path, by the old name
}

func (m *mover) id(old string) string { return cmp.Or(m.ids[old], old) }

// recipe goes by the file's name, since the store may have been on another machine.
func (m *mover) recipe(path string) string { return cmp.Or(m.recipes[filepath.Base(path)], path) }

func (m *mover) findRecipes() error {
	files, err := os.ReadDir(filepath.Join(m.from, RecipesDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	m.recipes = map[string]string{}
	for _, f := range files {
		name := f.Name()
		if id, rest, ok := strings.Cut(name, "-"); ok {
			name = m.id(id) + "-" + rest
		}
		if f.Type().IsRegular() { // a link could lead to any of the user's files
			m.recipes[f.Name()] = filepath.Join(m.to, RecipesDir, name)
		}
	}
	return err
}

// copyRecipes copies those of the given runs, and any other that is missing.
func (m *mover) copyRecipes(runs map[string]bool) error {
	for name, path := range m.recipes {
		id, _, _ := strings.Cut(name, "-")
		if _, err := os.Lstat(path); err == nil && !runs[id] {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		data, err := os.ReadFile(filepath.Join(m.from, RecipesDir, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) moveRun(run *record.Run) {
	run.ID, run.Invocation.Where = m.id(run.ID), m.withStore(run.Invocation.Where)
	for _, d := range run.Diagnoses {
		d.Recipe = m.recipe(d.Recipe)
	}
	for _, t := range run.Tracked {
		t.FirstRun = m.id(t.FirstRun)
	}
	m.moveTriage(run.Triage)
}

func (m *mover) moveResult(r *verdict.Result) {
	r.ID, r.Next = m.id(r.ID), m.command(r.Next)
	for i, f := range r.Findings {
		r.Findings[i].Recipe, r.Findings[i].Log = m.recipe(f.Recipe), m.command(f.Log)
	}
	for i, t := range r.Earlier {
		r.Earlier[i].FirstRun = m.id(t.FirstRun)
	}
	m.moveTriage(r.Triage)
}

func (m *mover) moveTriage(t *record.Triage) {
	if t == nil {
		return
	}
	for _, s := range t.Sightings {
		if s.Before != nil {
			s.Before.FirstRun = m.id(s.Before.FirstRun)
		}
	}
}

// command rewrites one of repro's that a result suggests.
func (m *mover) command(line string) string {
	words, err := shellquote.Split(line)
	if err != nil || len(words) < 2 {
		return line
	}
	if len(words) > 2 && words[1] == "show" {
		words[2] = m.id(words[2])
	} else if len(words) > 2 {
		words[2] = m.recipe(words[2])
	}
	return shellquote.Join(m.withStore(words)...)
}

// withStore makes a command's words name the new store.
func (m *mover) withStore(words []string) []string {
	end := slices.Index(words, "--")
	if end < 0 {
		end = len(words)
	}
	if i := slices.Index(words[:end], "--store"); i >= 0 && i+1 < end {
		words[i+1] = m.to
		return words
	}
	return slices.Insert(words, end, "--store", m.to)
}
