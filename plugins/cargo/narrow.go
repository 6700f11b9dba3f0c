package cargo

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"repro/plugins"
)

var (
	// crossesFolders matches code that takes a module from another target's folder.
	crossesFolders = regexp.MustCompile(`(?:#\[path *=|include!\s*\()\s*"[^"]*(?:\.\./|tests/|src/)`)
	// Only the build of a whole package makes its examples and, for a unit test, its programs.
	runsExample = regexp.MustCompile(`"[^"\n]*\bexamples\b`)
	runsProgram = regexp.MustCompile(`cargo_bin|current_exe|target/`)
)

const unitTests = "--bins"

// targetFlags returns cargo's flags for just the targets that can hold the chosen tests of a workspace,
// since linking each integration test is most of a build. In any doubt it returns none, which builds all.
func (s *search) targetFlags(root *crate) (flags []string) {
	packages := slices.DeleteFunc(slices.Clone(s.sorted), func(c *crate) bool { return c.root != root || !slices.Contains(s.scope, c) })
	var holds holder
	switch named := s.named[root]; {
	case s.query.Generates:
		return nil
	case len(named) > 0:
		holds = s.holdsNames(packages, named)
	case len(s.paths) == 0 || slices.ContainsFunc(packages, func(c *crate) bool { return s.onPaths(c.dir) }):
		return nil
	default:
		holds = s.holdsPaths(packages)
	}
	for _, c := range packages {
		for i, text := range s.scan(c).texts {
			if !holds(c, i) {
				continue
			}
			own := c.flagsFor(c.files[i])
			if own == nil || strings.Contains(text, "#[macro_export") { // which may declare the test in any target
				return nil
			}
			flags = plugins.Set(flags, own)
		}
	}
	if slices.ContainsFunc(packages, func(c *crate) bool { return !c.conventional() || s.entangled(c, flags) }) {
		return nil
	}
	return flags
}

// A holder reports whether a package's i-th file may have a chosen test or a namesake of one, which decides how reports spell it.
type holder func(c *crate, i int) bool

func (s *search) onPaths(file string) bool {
	return slices.ContainsFunc(s.paths, func(rel string) bool { return plugins.Within(rel, file) })
}

func (s *search) holdsPaths(packages []*crate) holder {
	chosen := map[string]bool{}
	for _, c := range packages {
		for i, functions := range s.scan(c).declared {
			for _, function := range functions {
				chosen[function] = chosen[function] || s.onPaths(c.files[i])
			}
		}
	}
	return func(c *crate, i int) bool {
		return s.onPaths(c.files[i]) || slices.ContainsFunc(s.scan(c).declared[i], func(function string) bool { return chosen[function] })
	}
}

func (s *search) holdsNames(packages []*crate, named []string) holder {
	var words []string
	for _, typed := range named {
		_, name := splitName(typed)
		parts := strings.Split(name, "::")
		// A macro may add cases below a function.
		at := slices.IndexFunc(parts, func(part string) bool {
			return slices.ContainsFunc(packages, func(c *crate) bool { return slices.Contains(s.scan(c).functions, part) })
		})
		if at < 0 {
			at = len(parts) - 1
		}
		words = append(words, parts[at])
	}
	return func(c *crate, i int) bool {
		text := s.scan(c).texts[i]
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) || s.scan(c).makesUp && makesUpNames.MatchString(text)
	}
}

// flagsFor returns the flags of the targets that a file belongs to, or nil if its place does not tell.
func (c *crate) flagsFor(file string) []string {
	has := func(name string) bool { return slices.Contains(c.files, path.Join(c.dir, name)) }
	folder, rest, _ := strings.Cut(strings.TrimPrefix(file, c.dir+"/"), "/")
	top, _, nested := strings.Cut(rest, "/")
	switch {
	case folder == "src" && has("src/lib.rs"):
		return []string{unitTests, "--lib"}
	case folder == "src":
		return []string{unitTests}
	case folder != "tests":
		return nil
	case !nested:
		return []string{"--test=" + strings.TrimSuffix(top, ".rs")}
	case has(path.Join(folder, top, "main.rs")):
		return []string{"--test=" + top}
	}
	return nil
}

// conventional reports whether the package's targets lie where cargo looks for them, and are tested as usual.
func (c *crate) conventional() bool {
	for folder, targets := range map[string][]target{"src/lib.rs": {c.Lib}, "src": c.Bin, "tests": c.Test, "benches": c.Bench, "examples": c.Example} {
		if slices.ContainsFunc(targets, func(t target) bool {
			return t.Test != nil || t.Path != "" && !plugins.Within(folder, path.Clean(t.Path))
		}) {
			return false
		}
	}
	return true
}

// entangled reports whether the chosen targets may share code with others, or run what others build.
func (s *search) entangled(c *crate, flags []string) bool {
	for i, text := range s.scan(c).texts {
		inTests := plugins.Within(path.Join(c.dir, "tests"), c.files[i])
		switch {
		case (strings.Contains(text, "#[path") || strings.Contains(text, "include!")) && crossesFolders.MatchString(text),
			strings.Contains(text, "examples") && runsExample.MatchString(text),
			!inTests && slices.Contains(flags, unitTests) && runsProgram.MatchString(text):
			return true
		case inTests && slices.ContainsFunc(flags, func(flag string) bool { return strings.Contains(text, "mod "+strings.TrimPrefix(flag, "--test=")+";") }):
			return true
		}
	}
	return false
}
