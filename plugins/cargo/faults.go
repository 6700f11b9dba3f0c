package cargo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// undownloaded is how cargo complains of a dependency that it does not have, online or off.
var undownloaded = lazy.MustCompile(`offline|failed to download|no matching package|failed to select a version|registry index was not found|` +
	`(?:failed to|unable to) (?:update|query replaced source) registry|failed to (?:clone|fetch) into|download of .* failed|checksum for .* changed`)

// faults are the failures of a build that say nothing about the code, each with its remedy.
var faults = []struct {
	sign   lazy.Regexp
	remedy string
}{
	{lazy.MustCompile(`requires rustc \d|rustc \S+ is not supported by|requires the Cargo feature|lock file version`), "Use a newer Rust, or an image that has one"},
	{lazy.MustCompile(`target may not be installed`), "Add the target with `rustup target add`, or use an image that has it"},
	{lazy.MustCompile(`(?i)no space left on device|disk quota exceeded`), "Free some disk space; `repro clean` removes repro's caches"},
	{lazy.MustCompile(`signal: 9|Cannot allocate memory|out of memory`), "The compiler ran out of memory"},
	{lazy.MustCompile(`internal compiler error|the compiler unexpectedly panicked`), "The compiler crashed; `repro clean` removes its incremental state"},
	{lazy.MustCompile("linker `.*` not found"), "Install a C compiler, or use an image that has one"},
	{
		lazy.MustCompile(`(?m)^error: (?:unexpected argument|invalid value|a value is required|the argument|[Cc]an't skip running doc|no \w+ target named|package ID spec|.*(?:contains?|have) (?:this|these|the) features?)`),
		"Check --build-arg; flags for the tests themselves go in --test-arg",
	},
}

// explain turns a failed compilation into a fault, or else into failures of the code.
func (b *building) explain(r plugins.Result) (fault string) {
	if r.StartErr != "" || r.Signal != "" {
		return "cargo could not run: " + r.StartErr + r.Signal + "\nInstall cargo, or use an image that has it"
	}
	log, errs := complaint(string(r.Log)), b.Compiled.Errors
	units := slices.Sorted(maps.Keys(errs))
	// A build script may print anything.
	own, _, _ := strings.Cut(log, "\n  --- std")
	if len(errs) == 0 && undownloaded().MatchString(own) {
		// Offline, cargo only says that it may not download. The fetch knows why it could not.
		return cmp.Or(b.fetched.Problem, log) + "\nA crate could not be downloaded. Check your cargo configuration and credentials with `cargo fetch`"
	}
	for _, unit := range units {
		own += "\n" + errs[unit]
	}
	for _, f := range faults {
		if f.sign().MatchString(own) {
			return strings.TrimSpace(own) + "\n" + f.remedy
		}
	}
	for _, unit := range units {
		b.fail(b.relative(unit), strings.TrimSpace(errs[unit]))
	}
	if len(units) == 0 {
		b.fail(path.Join(b.turn.Project.Dir, manifestName), log)
	}
	return ""
}
