package cargo

import (
	"path"
	"slices"
	"strings"
)

// A request is what a command line asks of `cargo test` or `cargo nextest run`. Of any other command it knows nothing.
type request struct {
	toolchain       []string // as in +nightly
	build           []string // the flags that decide what is compiled
	filters, skips  []string
	exact, docs     bool
	nextest, narrow bool // narrow is set if some other flag picks among the tests
}

var (
	buildValues = []string{"-p", "--package", "--exclude", "--bin", "--test", "--example", "--bench", "-F", "--features", "--profile", "--target", "--target-dir", "--config", "--manifest-path", "-Z"}
	buildFlags  = []string{"--workspace", "--all", "--lib", "--bins", "--tests", "--examples", "--benches", "--all-targets", "--all-features", "--no-default-features", "-r", "--release", "--locked", "--frozen", "--offline"}
	narrowing   = []string{"-E", "--filterset", "--filter-expr", "--partition", "--run-ignored", "--ignored", "--exclude-should-panic", "--doc"}
	otherValues = []string{
		"-j", "--jobs", "--color", "--message-format", "--test-threads", "--format", "--logfile", "--shuffle-seed", "--skip", "-P", "--cargo-profile", "--config-file",
		"--retries", "--status-level", "--final-status-level", "--failure-output", "--success-output", "--max-fail", "--no-tests", "--build-jobs",
		"-E", "--filterset", "--filter-expr", "--partition", "--run-ignored",
	}
)

func readRequest(argv []string) (r request) {
	at := slices.IndexFunc(argv, func(word string) bool { return path.Base(word) == "cargo" })
	verb := slices.IndexFunc(argv, func(word string) bool { return slices.Contains([]string{"test", "t", "nextest"}, word) })
	if at < 0 || verb < at {
		return r
	}
	if strings.HasPrefix(argv[at+1], "+") {
		r.toolchain = argv[at+1 : at+2]
	}
	if r.nextest = argv[verb] == "nextest"; r.nextest && verb+1 < len(argv) {
		verb++
	}
	r.take(argv[verb+1:], false)
	return r
}

// take reads arguments, which are libtest's from the start if past is set.
func (r *request) take(args []string, past bool) {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if len(args[i]) > 2 && slices.Contains(buildValues, args[i][:2]) {
			flag, value, joined = args[i][:2], strings.TrimPrefix(args[i][2:], "="), true
		}
		if !joined && i+1 < len(args) && (slices.Contains(otherValues, flag) || slices.Contains(buildValues, flag)) {
			i++
			value = args[i]
		}
		switch {
		case flag == "--":
			past = true
		case flag == "--exact":
			r.exact = true
		case flag == "--skip":
			r.skips = append(r.skips, value)
		case slices.Contains(narrowing, flag):
			r.narrow, r.docs = true, r.docs || flag == "--doc"
		case !strings.HasPrefix(flag, "-"):
			r.filters = append(r.filters, args[i])
		case past || r.nextest && flag == "--profile":
		case flag == "--cargo-profile":
			r.build = append(r.build, "--profile", value)
		case slices.Contains(buildValues, flag):
			r.build = append(r.build, flag, value)
		case slices.Contains(buildFlags, flag):
			r.build = append(r.build, flag)
		}
	}
}

func (r request) matches(filter, name string) bool {
	return name == filter || !r.exact && strings.Contains(name, filter)
}

// chooses follows libtest's filters.
func (r request) chooses(name string) bool {
	matches := func(filter string) bool { return r.matches(filter, name) }
	return (len(r.filters) == 0 || slices.ContainsFunc(r.filters, matches)) && !slices.ContainsFunc(r.skips, matches)
}

// picksPackages reports whether the command names its packages.
func (r request) picksPackages() bool {
	return slices.ContainsFunc(r.build, picksPackages().MatchString)
}
