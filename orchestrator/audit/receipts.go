package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"repro/plugins"
	"repro/plugins/junit"
)

// maxReport is the size past which a report is refused. It holds some four million cases.
const maxReport = 512 << 20

// A Receipt is one result: a testcase of a report or, with no Report, a driver's Case.
type Receipt struct {
	Report, Class, Name string
	Status              plugins.Status
	Age                 Age
	Message             string // why it failed or was skipped

	parent string
	group  bool // its subtests are counted in its place
	hidden int  // failures that a retry hid
	// marked is set if it holds a skip, whatever its Status.
	marked bool
}

func (r *Receipt) test() string {
	if r.Class == "" || r.Class == r.Name {
		return cmp.Or(r.Name, "(unnamed)")
	}
	return r.Class + "#" + r.Name
}

// FromCases makes receipts of what a driver saw in this very run.
func FromCases(cases []plugins.Case) []Receipt {
	receipts := make([]Receipt, len(cases))
	parents, filled, hasChild := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, c := range cases {
		parents[c.Test], hasChild[c.Parent] = c.Parent, true
	}
	for _, c := range cases {
		for name := c.Parent; c.Status != plugins.Skipped && !c.Group && name != "" && !filled[name]; name = parents[name] {
			filled[name] = true
		}
	}
	for i, c := range cases {
		r := Receipt{Name: c.Test, Status: c.Status, Age: Fresh, Message: c.Message, parent: c.Parent, group: c.Group && c.Kind == ""}
		if r.group && hasChild[c.Test] && !filled[c.Test] {
			r.Status = plugins.Skipped
		}
		r.marked = r.Status == plugins.Skipped
		receipts[i] = r
	}
	return receipts
}

// Find returns the files that match absolute patterns.
func Find(patterns []string) (files []string, err error) {
	for _, pattern := range patterns {
		if info, err := os.Stat(pattern); err == nil && !info.IsDir() { // its name may look like a pattern
			files = append(files, pattern)
			continue
		} else if err == nil {
			pattern = plugins.Literal(pattern) + "/**/*.xml"
		}
		matches, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		files = append(files, matches...)
	}
	return plugins.Set(files), nil
}

// Read returns the receipts in JUnit reports, and for each report that is no evidence, why.
func Read(ctx context.Context, files []string, window Window) (receipts []Receipt, unread []string) {
	found, problems := make([][]Receipt, len(files)), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			if problems[i] = context.Cause(ctx); problems[i] == nil {
				found[i], problems[i] = read(file, window)
			}
			return nil
		})
	}
	_ = group.Wait()
	for i, err := range problems {
		if err != nil {
			unread = append(unread, fmt.Sprintf("%s is no evidence: %v", files[i], err))
		}
	}
	return slices.Concat(found...), unread
}

func read(file string, window Window) ([]Receipt, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case info.Size() > maxReport:
		return nil, errors.New("it is larger than 512 MiB")
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	cases, err := junit.Parse(data)
	if err != nil && window.Watched && window.age(junit.Case{}, info.ModTime()) == Stale {
		return nil, nil // an earlier run left it
	}
	receipts := make([]Receipt, len(cases))
	for i, c := range cases {
		r := Receipt{Report: file, Class: c.Class, Name: c.Name, Status: c.Status, Age: window.age(c, info.ModTime()), Message: c.Message(), marked: c.HasSkip}
		if c.Retried() {
			r.hidden = len(c.Problems)
		}
		receipts[i] = r
	}
	return receipts, err
}
