package gradle

import (
	"maps"
	"path"
	"slices"

	"repro/plugins"
	"repro/plugins/jvm"
)

// A standing ranks the tasks that hold one test. The best explains it, and counts it.
type standing int

const (
	runsIt      standing = iota // the task executed, and selects the test
	replaysIt                   // it selects the test, and reused a result
	leavesIt                    // it was reached, and leaves the test out on purpose
	passesOver                  // it was wanted, and did nothing
	unwanted                    // the command did not reach it
	unconcerned                 // it was not reached, and would leave the test out
)

// A census holds each test once, although several tasks may share its class.
type census map[testKey]*entry

type testKey struct {
	home, where, test string
	nth               int // overloads share a name
}

type entry struct {
	plugins.Declared
	standing standing
	order    int
}

// add enters the tests of one task that the target holds. judge gives a test's declaration under that task.
func (c census) add(fork jvm.Fork, tests []jvm.Test, filter jvm.Filter, judge func(jvm.Test) (plugins.Declared, standing)) {
	seen := map[string]int{}
	for _, t := range tests {
		if !targets(filter, fork.Home, t) {
			continue
		}
		key := testKey{fork.Home, t.Where, t.Test, seen[t.Test]}
		seen[t.Test]++
		declared, standing := judge(t)
		known := c[key]
		if known == nil {
			c[key] = &entry{declared, standing, len(c)}
			continue
		}
		within := around(known.Within, declared.Within)
		if standing < known.standing || standing == known.standing && isUsual(declared.Unit) {
			known.Declared, known.standing = declared, standing
		}
		known.Within = within
	}
}

func (c census) list() (tests []plugins.Declared) {
	for _, e := range slices.SortedFunc(maps.Values(c), func(a, b *entry) int { return a.order - b.order }) {
		tests = append(tests, e.Declared)
	}
	return tests
}

// around returns the innermost folder that holds two absolute ones. An empty one does not count.
func around(a, b string) string {
	if a == "" {
		return b
	}
	for b != "" && a != "/" && !plugins.Within(a, b) {
		a = path.Dir(a)
	}
	return a
}
