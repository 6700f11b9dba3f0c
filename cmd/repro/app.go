package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/checkout"
	"repro/orchestrator/recipe"
	"repro/orchestrator/report"
	"repro/orchestrator/store"
	"repro/orchestrator/verdict"
	"repro/workers"
)

// An app is what every command starts from: the repository, the settings and repro's folders.
type app struct {
	config.Settings
	repo     checkout.Repo
	repoErr  error // why there is none
	progress *report.Progress
	cache    string
	aside    sync.WaitGroup // work that must end before the scratch folder goes
}

// load finds the repository and reads the settings. Some commands also work outside a repository.
func load(cmd *cobra.Command, targets []string) (*app, error) {
	a := &app{}
	dir, err := os.Getwd()
	if a.repoErr = err; err == nil {
		a.repo, a.repoErr = checkout.Find(cmd.Context(), dir)
	}
	a.Settings, err = config.Load(cmd.Flags(), a.repo, targets)
	if a.progress = report.NewProgress(os.Stderr, isTerminal(os.Stderr), a.Masker().Mask); err != nil {
		return a, orchestrator.Usage(err)
	}
	cache := os.Getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(cache) {
		if cache, err = os.UserCacheDir(); err != nil {
			return a, err
		}
	}
	// Snapshots hold the user's source, so the folder is private. Tools print paths with links resolved.
	if err := os.MkdirAll(filepath.Join(cache, "repro"), 0o700); err != nil {
		return a, err
	}
	a.cache, err = filepath.EvalSymlinks(filepath.Join(cache, "repro"))
	return a, err
}

// The folders within the cache.
const (
	agentsDir  = "agents"
	depsDir    = "deps"
	helpersDir = "helpers"
	sandboxDir = "sandbox"
	scratchDir = "scratch"
)

// noRepo stands in for a repository's key outside any.
const noRepo = "none"

func (a *app) cached(dir string) string { return filepath.Join(a.cache, dir) }

func (a *app) newScratch() (*workers.Scratch, error) { return workers.NewScratch(a.cached(scratchDir)) }

func (a *app) storeDir() (string, error) {
	if a.Store != "" {
		return a.Store, nil
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "repro", cmp.Or(a.repo.Key, noRepo)), nil
}

func (a *app) openStore() (*store.Store, error) {
	dir, err := a.storeDir()
	if err != nil {
		return nil, err
	}
	return store.Open(dir)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func (a *app) print(result verdict.Result) error {
	var extras report.Extras
	if a.Format == "html" {
		extras = a.extras(result)
	}
	return report.Write(os.Stdout, result, cmp.Or(a.Format, "table"), isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "", extras)
}

// list prints rows as a table, or value as JSON.
func (a *app) list(header []string, rows [][]string, value any) error {
	if a.Format == "json" {
		return report.JSON(os.Stdout, value)
	}
	for _, row := range rows {
		for i := range row {
			row[i] = report.Plain(row[i])
		}
	}
	return report.Table(os.Stdout, header, rows)
}

// recipes says where a command's recipes go.
func (a *app) recipes() (orchestrator.HuntOptions, error) {
	dir, err := a.storeDir()
	if taken := recipe.Replaceable(a.Out); taken != nil {
		err = orchestrator.Usage(fmt.Errorf("--out: %w", taken))
	}
	return orchestrator.HuntOptions{Out: a.Out, Dir: filepath.Join(dir, store.RecipesDir)}, err
}
