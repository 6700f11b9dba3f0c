package gradle

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"repro/plugins"
	"repro/plugins/jvm"
)

// split divides a task's path into its project's and its name.
func split(task string) (project, name string) {
	at := strings.LastIndex(task, ":")
	return task[:max(0, at)], task[at+1:]
}

func isUsual(task string) bool { return strings.HasSuffix(task, ":test") }

// place learns in which project of a build the command was typed, and which Test tasks it reached.
func (s *session) place(tasks []task, build string) {
	dir := realPath(s.Dir)
	if rel, err := filepath.Rel(build, dir); err == nil && rel != "." && plugins.Within(build, dir) {
		s.From = strings.ReplaceAll(rel, "/", ":")
	}
	for _, t := range tasks {
		if t.Home == dir {
			s.From, _ = split(t.Unit)
		}
		if s.Outcomes[t.Unit] != "" {
			s.Reached = append(s.Reached, t.Unit)
		}
	}
}

// enter adds a suite's tests to the census. It returns the task itself, if only that can stand for tests that did not run.
func (s session) enter(one suite, filter jvm.Filter, all census) []plugins.Declared {
	why, rank := s.outcome(one)
	typed := admitter(jvm.Fork{IncludeTests: s.patternsFor(one.Unit)})
	idle := len(one.Matching) > 0 && !slices.ContainsFunc(one.Matching, one.has)
	all.add(one.fork, one.tests, filter, func(t jvm.Test) (plugins.Declared, standing) {
		if !t.Why.OnPurpose && !typed(t.Test) {
			t.Why = plugins.Reason{Name: "--tests", Detail: "left out by --tests", OnPurpose: true}
		}
		left, declared, standing := t.Why.OnPurpose, t.Ran(), rank
		declared.Within, declared.Shadowed = one.Reports, s.Dry != ""
		switch {
		case idle && rank == runsIt:
			standing, declared.Why = passesOver, matchesNothing("the filter of "+one.Unit)
		case left && rank <= replaysIt:
			standing = leavesIt
		case left:
			standing = unconcerned
		case why.OnPurpose:
			standing, declared.Why = unconcerned, why
		case why != plugins.Reason{}:
			declared.Why = why
		}
		return declared, standing
	})
	// Spock and its like have tests that no annotation marks.
	if len(one.tests) == 0 && why.Cached && !s.Several && one.hasReports() && targets(filter, one.fork.Home, jvm.Test{}) {
		return []plugins.Declared{{Test: one.Unit, Unit: one.Unit, Why: why}}
	}
	return nil
}

func (t task) hasReports() bool {
	files, _ := filepath.Glob(plugins.Literal(t.Reports) + "/*.xml")
	return t.Reports != "" && len(files) > 0
}

// outcome says why a task ran none of its tests. The reason is empty if it may have run them.
func (s session) outcome(one suite) (plugins.Reason, standing) {
	outcome := s.Outcomes[one.Unit]
	because := func(name, detail, mend string) plugins.Reason {
		return plugins.Reason{Name: one.Unit + " " + name, Detail: detail, Mend: mend, Cached: name == "UP-TO-DATE" || name == "FROM-CACHE"}
	}
	const rerun = "Add --rerun after the task's name, or give the task outputs.upToDateWhen { false }."
	excluded := slices.IndexFunc(s.Excluded, func(name string) bool { return selects(name, s.From, one.Unit) })
	switch {
	case s.Elsewhere:
		return plugins.Reason{Name: "another build", Detail: "the command runs another build", OnPurpose: true}, unwanted
	case one.NoTask:
		return because("has no task", "no Test task runs the source set "+one.Unit, "Register a Test task with its testClassesDirs and classpath, and add that to the command."), unwanted
	case s.Dry != "":
		return plugins.Reason{Name: s.Dry, Detail: "the command has " + s.Dry + ", which executes no test", Mend: "Remove " + s.Dry + "."}, passesOver
	case outcome == "UP-TO-DATE":
		return because(outcome, "Gradle found "+one.Unit+" UP-TO-DATE, and kept the results of an earlier run", rerun), replaysIt
	case outcome == "FROM-CACHE":
		return because(outcome, "Gradle took the results of "+one.Unit+" FROM-CACHE", rerun), replaysIt
	case outcome == "NO-SOURCE":
		return because(outcome, one.Unit+" was NO-SOURCE: it found no compiled test classes", "Let the tests be compiled, and check the task's testClassesDirs."), passesOver
	case outcome != "" && outcome != executed:
		return because(outcome, one.Unit+" was "+outcome+": it is disabled, or an onlyIf condition is false", "Enable the task, or meet its condition."), passesOver
	case outcome == "" && excluded >= 0:
		option := "-x " + s.Excluded[excluded]
		return because("excluded", "the command excludes "+one.Unit+" with "+option, "Remove "+option+"."), passesOver
	case outcome == executed && one.Reports == "":
		return because("has no report", one.Unit+" writes no XML report, so nothing shows what it ran", "Set reports.junitXml.required = true."), runsIt
	case outcome == executed && s.Failed && !one.hasReports():
		return because("failed", "the command failed, and "+one.Unit+" left no report", "Mend the failure that Gradle printed."), runsIt
	case outcome == executed, (s.Outcomes == nil || s.Several) && (isUsual(one.Unit) || one.hasReports()):
		return plugins.Reason{}, runsIt
	case s.passesBy(one.Unit):
		return plugins.Reason{Name: "other tasks", Detail: "the command names only other tests, tasks or projects", OnPurpose: true}, unwanted
	case s.Failed:
		return because("not reached", "the command failed, and had not reached "+one.Unit, "Mend that failure, and see that the command asks for the task."), unwanted
	}
	return because("not requested", "the command never reaches "+one.Unit, "Add "+one.Unit+" to the command, or make a task of the command depend on it."), unwanted
}

// passesBy reports whether the command chose other tests: by name, by project, or by a task other than the usual one.
func (s session) passesBy(task string) bool {
	project, _ := split(task)
	all := func(holds func(request) bool) bool {
		return len(s.Tasks) > 0 && !slices.ContainsFunc(s.Tasks, func(r request) bool { return !strings.HasPrefix(r.Name, "clean") && !holds(r) })
	}
	return all(func(r request) bool {
		_, name := split(r.Name)
		return len(r.Tests) > 0 || !selects(r.Name, s.From, project+":"+name)
	}) || all(func(r request) bool {
		return slices.ContainsFunc(s.Reached, func(task string) bool { return !isUsual(task) && selects(r.Name, s.From, task) })
	})
}

// patternsFor returns the expressions of the --tests that a task was given.
func (s session) patternsFor(task string) (patterns []string) {
	for _, r := range s.Tasks {
		if selects(r.Name, s.From, task) {
			patterns = append(patterns, each(each(r.Tests, jvm.Method), testPattern)...)
		}
	}
	return patterns
}

// has reports whether a pattern of Gradle's can mean one of the suite's tests.
func (one suite) has(pattern string) bool {
	matches, known := admitter(jvm.Fork{IncludeTests: []string{testPattern(jvm.Method(pattern))}}), map[string]bool{}
	for _, t := range one.tests {
		if known[jvm.Outermost(t.Class)] = true; matches(t.Test) {
			return true
		}
	}
	// A class with no declared test may be a suite, or have tests of another framework, so any method goes.
	matchesClass := admitter(jvm.Fork{IncludeTests: each([]string{pattern, strings.TrimSuffix(pattern, path.Ext(pattern))}, testPattern)})
	return slices.ContainsFunc(one.TestDirs, func(dir string) bool {
		files, _ := doublestar.FilepathGlob(plugins.Literal(dir) + "/**/*.class")
		return slices.ContainsFunc(files, func(file string) bool {
			class := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(file, dir+"/"), ".class"), "/", ".")
			return !known[jvm.Outermost(class)] && matchesClass(class)
		})
	})
}

// idlePatterns declares each pattern of --tests that means no test.
func (s session) idlePatterns(suites []suite) (idle []plugins.Declared) {
	for _, r := range s.Tasks {
		given := slices.DeleteFunc(slices.Clone(suites), func(one suite) bool { return s.Elsewhere || !selects(r.Name, s.From, one.Unit) })
		for _, pattern := range r.Tests {
			if len(given) > 0 && !slices.ContainsFunc(given, func(one suite) bool { return one.has(pattern) }) {
				idle = append(idle, plugins.Declared{Test: pattern, Unit: given[0].Unit, Shadowed: true, Why: matchesNothing("--tests")})
			}
		}
	}
	return idle
}

func matchesNothing(filter string) plugins.Reason {
	return plugins.Reason{Name: filter, Detail: filter + " matches no test", Mend: "Correct the pattern, or remove it."}
}
