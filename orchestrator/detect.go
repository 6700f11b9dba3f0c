package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"repro/orchestrator/record"
	"repro/plugins"
)

// A driver is one that was started, with its answer to the query.
type driver struct {
	plugins.Driver
	DriverSource
	start func() error // only its first call does anything
	stop  func()
	info  plugins.Info
	found plugins.Detection
	// misuse is its complaint about a target, which matters only if no other driver knows that.
	misuse error
}

// A project is one driver's part of the target.
type project struct {
	plugins.Project
	index      int
	driver     plugins.Driver
	info       plugins.Info
	version    string
	toolchain  plugins.Toolchain
	fetched    *plugins.Step
	fetchedFor string // the digest of its source
	builds     map[string]*build
	durations  *durations
	vetted     *plugins.Project // set if it differs without a recipe's patch
	suite      *suite           // set if its attempts are audited
	censuses   sync.Map         // see readyPausers
	// renames is set once a test was seen to need a real copy of the workspace.
	renames atomic.Bool
}

// detect asks the drivers what the target means.
func (s *session) detect(ctx context.Context) error {
	if s.Repo.Root == "" {
		return nil
	}
	// The drivers of the repository's top folder start while git reads the rest.
	top, _ := fs.Glob(os.DirFS(s.Repo.Root), "*")
	early := map[int]*driver{}
	for i, source := range s.Drivers {
		if s.mayNeed(source, top) {
			d := newDriver(source)
			early[i] = d
			go func() { _ = d.start() }()
			defer func() {
				if !slices.Contains(s.drivers, d) && d.start() == nil {
					d.stop()
				}
			}()
		}
	}
	if err := s.readTree(ctx); err != nil {
		return err
	}
	return s.redetect(ctx, early)
}

func (s *session) mayNeed(source DriverSource, files []string) bool {
	if source.RunsCommands {
		return s.Command != nil
	}
	return hasAny(files, source.Known.Files)
}

func newDriver(source DriverSource) *driver {
	d := &driver{DriverSource: source, stop: func() {}}
	d.start = sync.OnceValue(func() error {
		started, stop, err := source.Start()
		if err == nil {
			d.Driver, d.stop = started, sync.OnceFunc(stop)
		}
		return err
	})
	return d
}

// redetect is detect on the tree that was read. Its projects take the place of any before.
func (s *session) redetect(ctx context.Context, early map[int]*driver) error {
	s.stopDrivers()
	s.drivers, s.projects = nil, nil
	query := plugins.Query{
		Root: s.readable, Dir: s.TargetDir, Files: append(s.tree.Files(), s.tree.Untracked...),
		Targets: s.Targets, Generates: len(s.Setup) > 0, Install: s.Command != nil, Command: s.Command, Audit: s.run.Command == "audit",
	}
	s.query = query
	var asking errgroup.Group
	for i, source := range s.Drivers {
		if s.mayNeed(source, query.Files) {
			d := cmp.Or(early[i], newDriver(source))
			s.drivers = append(s.drivers, d)
			asking.Go(func() error { return d.ask(ctx, query) })
		}
	}
	if err := asking.Wait(); err != nil {
		return err
	}
	if s.Command != nil {
		s.addCommand()
		return nil
	}
	var leftOut []string
	var misuse error
	for _, d := range s.drivers {
		leftOut, misuse = append(leftOut, d.found.LeftOut...), cmp.Or(misuse, d.misuse)
		for _, p := range d.found.Projects {
			if s.foreign != nil && s.foreign.driver != d.info.Name {
				continue
			}
			twin := slices.IndexFunc(s.projects, func(known *project) bool {
				return d.info.Runtime != "" && known.info.Runtime == d.info.Runtime && known.Dir == p.Dir
			})
			if twin >= 0 {
				first := s.projects[twin]
				leftOut = append(leftOut, fmt.Sprintf("%s also has a %s build; --driver %[2]s runs that", first.label(), d.info.Name))
				continue
			}
			s.addProject(p, d.Driver, d.info, d.Version)
		}
	}
	s.findUnknown()
	switch {
	case misuse != nil && (len(s.projects) == 0 || len(s.run.Unknown) > 0):
		return misuse
	case len(s.projects) == 0 && len(leftOut) > 0 && !s.mayFindNothing:
		s.run.Unknown = nil
		return errors.New(strings.Join(leftOut, "\n"))
	case len(s.projects) == 0 && len(s.run.Unknown) == 0 && !s.mayFindNothing:
		s.run.Unknown = []string{cmp.Or(strings.Join(s.Targets, " "), s.TargetDir)}
	}
	for _, text := range leftOut {
		s.note("Left out: %s.", text)
	}
	return nil
}

// hasAny reports whether a file's name matches a pattern. With no patterns, it may.
func hasAny(files, patterns []string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		ending := pattern[strings.LastIndexAny(pattern, "*?]\\")+1:] // rules out most files at little cost
		return slices.ContainsFunc(files, func(file string) bool {
			if !strings.HasSuffix(file, ending) {
				return false
			}
			ok, _ := path.Match(pattern, path.Base(file))
			return ok
		})
	})
}

func (d *driver) ask(ctx context.Context, query plugins.Query) error {
	err := d.start()
	if err != nil {
		return err
	}
	if d.info, err = d.Describe(ctx); err == nil && hasAny(query.Files, d.info.Files) {
		d.found, err = d.Detect(ctx, query)
	}
	if IsUsage(err) && !d.RunsCommands {
		d.misuse, err = err, nil
	}
	if len(d.found.Projects) == 0 {
		go d.stop()
	}
	return err
}

func (s *session) stopDrivers() {
	var stopping sync.WaitGroup
	for _, d := range s.drivers {
		stopping.Go(d.stop)
	}
	stopping.Wait()
}

func (s *session) addProject(p plugins.Project, d plugins.Driver, info plugins.Info, version string) {
	s.projects = append(s.projects, &project{Project: p, index: len(s.run.Projects), driver: d, info: info, version: version, builds: map[string]*build{}, durations: &durations{}})
	s.run.Projects = append(s.run.Projects, record.Project{Driver: info.Name, Dir: p.Dir, Tests: p.Tests, Uncounted: p.Uncounted})
}

// findUnknown records the targets that no driver covers.
func (s *session) findUnknown() {
	for _, target := range s.Targets {
		var known []string
		asked, covered := false, false
		for _, d := range s.drivers {
			i := slices.IndexFunc(d.found.Unknown, func(u plugins.Unknown) bool { return u.Target == target })
			if i >= 0 {
				asked, known = true, append(known, d.found.Unknown[i].Known...)
			}
			// A driver that knows a path and not the name beside it has no project, and is not at fault for the path.
			covered = covered || i < 0 && len(d.found.Projects)+len(d.found.Unknown) > 0
		}
		if asked && !covered {
			s.run.Unknown = append(s.run.Unknown, target)
			s.suggest(target, known)
		}
	}
}
