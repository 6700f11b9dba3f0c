package cargo

import (
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

var (
	// macroItem matches a macro that stands where a test could, and harmlessMacro those that declare none.
	macroItem     = lazy.MustCompile(`(?m)^[\w:]+!`)
	harmlessMacro = lazy.MustCompile(`(?:macro_rules|thread_local|lazy_static|bitflags|compile_error)!$`)
	// crossesFolders matches code that takes a module from another target's folder.
	crossesFolders = lazy.MustCompile(`(?:#\[path *=|include!\s*\()\s*"[^"]*(?:\.\./|tests/|src/)`)
	// Only a whole build makes the examples.
	runsExample = lazy.MustCompile(`"[^"\n]*\bexamples\b`)
)

const unitTests = "--bins"

// A part is a source file that a test executable may hold.
type part struct {
	file, text string
	functions  []string // its tests
	flags      []string // cargo's, for the targets that it belongs to; nil if its place does not tell
}

// targetFlags returns cargo's flags for just the targets that can hold the chosen tests of a workspace,
// since linking each integration test is most of a build. In any doubt it returns none, which builds all.
func (s *search) targetFlags(root *crate) []string {
	packages := slices.DeleteFunc(slices.Clone(s.sorted), func(c *crate) bool { return c.root != root || !slices.Contains(s.scope, c) })
	named := s.named[root]
	wholePackage := len(s.paths) == 0 || slices.ContainsFunc(packages, func(c *crate) bool { return s.onPaths(c.dir) })
	if s.query.Generates || len(named) == 0 && wholePackage || slices.ContainsFunc(packages, (*crate).movesTargets) {
		return nil
	}
	parts := s.partsOf(packages)
	chosen := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return len(named) > 0 || !s.onPaths(p.file) })
	for _, typed := range named {
		holders := holdersOf(typed, parts)
		if len(holders) == 0 {
			return nil
		}
		chosen = append(chosen, holders...)
	}
	flags, ok := flagsOf(chosen)
	if ok {
		flags, ok = flagsOf(append(chosen, namesakes(flags, parts)...))
	}
	if !ok || slices.ContainsFunc(parts, func(p part) bool { return p.entangles(flags, len(packages) > 1) }) {
		return nil
	}
	// A build that this command already has will do.
	earlier, _ := plugins.Unpack[selection](s.query.Earlier)
	if len(s.query.Earlier) > 0 && (len(earlier.Targets) == 0 || slices.Equal(plugins.Set(earlier.Targets, flags), earlier.Targets)) {
		return earlier.Targets
	}
	return flags
}

func (s *search) onPaths(file string) bool {
	return slices.ContainsFunc(s.paths, func(rel string) bool { return plugins.Within(rel, file) })
}

func (s *search) partsOf(packages []*crate) (parts []part) {
	for _, c := range packages {
		for i, file := range c.files {
			if folder, _, _ := strings.Cut(strings.TrimPrefix(file, c.dir+"/"), "/"); folder == "src" || folder == "tests" {
				parts = append(parts, part{file, s.scan(c).texts[i], s.scan(c).declared[i], c.flagsFor(file)})
			}
		}
	}
	return parts
}

// holdersOf returns the files that spell out a test's function, below which a macro may add cases.
// It returns none if the same word also names a module.
func holdersOf(typed string, parts []part) (holders []part) {
	_, name := splitName(typed)
	for word := range strings.SplitSeq(name, "::") {
		found := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !slices.Contains(p.functions, word) })
		if len(found) > 0 && slices.ContainsFunc(parts, func(p part) bool { return strings.Contains(p.text, "mod "+word) }) {
			return nil
		}
		holders = append(holders, found...)
	}
	return holders
}

// namesakes returns the files whose tests may share a name with one in the given targets, which decides how reports spell it.
func namesakes(flags []string, parts []part) []part {
	within := func(p part) bool { return p.flags != nil && slices.Contains(flags, p.flags[0]) }
	names := map[string]bool{}
	for _, p := range parts {
		for _, function := range p.functions {
			names[function] = names[function] || within(p) || p.flags == nil
		}
	}
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool {
		return within(p) || !slices.ContainsFunc(p.functions, func(function string) bool { return names[function] }) && !p.callsMacro()
	})
}

func (p part) callsMacro() bool {
	return slices.ContainsFunc(macroItem().FindAllString(p.text, -1), func(call string) bool { return !harmlessMacro().MatchString(call) })
}

// flagsOf fails for a file that may belong to any target, or declare a test there.
func flagsOf(parts []part) (flags []string, ok bool) {
	for _, p := range parts {
		if p.flags == nil || len(p.functions) > 0 && (strings.Contains(p.text, "#[macro_export") || strings.Contains(p.text, "quote!")) {
			return nil, false
		}
		flags = append(flags, p.flags...)
	}
	return plugins.Set(flags), len(flags) > 0
}

func (c *crate) flagsFor(file string) []string {
	has := func(name string) bool {
		_, found := slices.BinarySearch(c.files, path.Join(c.dir, name))
		return found
	}
	folder, rest, _ := strings.Cut(strings.TrimPrefix(file, c.dir+"/"), "/")
	switch top, _, nested := strings.Cut(rest, "/"); {
	case folder == "src" && has("src/lib.rs"):
		return []string{unitTests, "--lib"}
	case folder == "src":
		return []string{unitTests}
	case !nested:
		return []string{"--test=" + strings.TrimSuffix(top, ".rs")}
	case has(path.Join(folder, top, "main.rs")):
		return []string{"--test=" + top}
	}
	return nil
}

// movesTargets reports whether a target lies outside its usual folder, or says whether it is tested.
func (c *crate) movesTargets() bool {
	for folder, targets := range map[string][]target{"src/lib.rs": {c.Lib}, "src": c.Bin, "tests": c.Test, "benches": c.Bench, "examples": c.Example} {
		if slices.ContainsFunc(targets, func(t target) bool {
			return t.Test != nil || t.Path != "" && !plugins.Within(folder, path.Clean(t.Path))
		}) {
			return true
		}
	}
	return false
}

// entangles reports whether the file may share code between a chosen target and another, or run what another builds.
func (p part) entangles(flags []string, severalPackages bool) bool {
	unit := p.flags != nil && p.flags[0] == unitTests
	switch {
	case (strings.Contains(p.text, "#[path") || strings.Contains(p.text, "include!")) && crossesFolders().MatchString(p.text),
		strings.Contains(p.text, "examples") && runsExample().MatchString(p.text):
		return true
	case unit:
		return (severalPackages || slices.Contains(flags, unitTests)) && p.runsProgram()
	}
	return severalPackages && p.runsProgram() ||
		slices.ContainsFunc(flags, func(flag string) bool {
			return strings.Contains(p.text, "mod "+strings.TrimPrefix(flag, "--test=")+";")
		})
}

// runsProgram matters since only a whole build makes the programs for any but an integration test of their own package.
func (p part) runsProgram() bool {
	return strings.Contains(p.text, "cargo_bin") || strings.Contains(p.text, "current_exe") || strings.Contains(p.text, "target/")
}
