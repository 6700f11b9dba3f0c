package cilog

import (
	"bytes"
	"slices"
	"strings"

	"repro/lazy"
)

// The kinds of trouble, for Facts.Why.
const (
	runnerLost     = "runner lost"
	diskFull       = "disk full"
	outOfMemory    = "out of memory"
	killed         = "killed, perhaps for lack of memory"
	downloadFailed = "download failed"
	timedOut       = "job timed out"
	cancelled      = "job cancelled"
)

const gitlabVerdict = "ERROR: Job failed"

// A mark is what the CI system made of a line.
type mark int

const (
	plain mark = iota
	warning
	failure
)

// A rank says how far a line is to be believed.
type rank int

const (
	said    rank = iota + 1 // by anyone
	stopped                 // the CI system says that the job was stopped, but not why
	erred                   // a tool gives it as an error
	unbuilt                 // so does Go's compiler, after which other packages' tests go on
	ruled                   // the CI system gives it as the reason
)

// troubleRules are in order of precedence within a line. rank is the most that a line can get by its words.
var troubleRules = []struct {
	why     string
	rank    rank
	keys    []string
	pattern lazy.Regexp // if set, it is a tool's own form of an error, and the line must have it
}{
	{why: diskFull, rank: erred, keys: []string{"no space left on device", "not enough space on the disk", "disk quota exceeded", "code enospc"}},
	{why: outOfMemory, rank: erred, keys: []string{"oomkilled"}},
	{outOfMemory, erred, []string{"out of memory: kill"}, lazy.MustCompile(`(?i)^(?:\[.*\] |.*kernel: )?(?:Memory cgroup )?out of memory: kill`)},
	{downloadFailed, erred, []string{`: get "http`, ": reading http", `: read "http`}, lazy.MustCompile(`^\S.*@v\d\S*: (?:.*: )?(?:Get|read|reading) "?http`)},
	{why: downloadFailed, rank: erred, keys: []string{
		"failed to download", "could not download", "failed to resolve action download info", "unexpected http response: 5", "unexpected http response: 429",
		"could not resolve host", "fatal: unable to access 'http", "rpc failed; curl", "curl: (18)", "curl: (35)", "curl: (56)", "e: failed to fetch",
		"failed to pull image", "error pulling image", "toomanyrequests: ", "docker pull failed", "imagepullbackoff",
		"could not transfer artifact", "could not get resource", "could not get 'http", "could not head 'http",
		"npm err! network", "npm error network", "code econnreset", "code etimedout", "code eai_again", "npm err! code e50", "npm error code e50",
		`error an unexpected error occurred: "http`, "err_pnpm_meta_fetch_fail", "err_pnpm_fetch_5",
		"due to an oserror: httpsconnectionpool", "pip._vendor.urllib3.exceptions.", "error: http error 5",
	}},
	{why: timedOut, rank: ruled, keys: []string{
		"has exceeded the maximum execution time", "' has timed out after ", "the action has timed out", "execution took longer than",
		"timeout has been exceeded", "cancelling nested steps due to timeout", "build timed out (after",
	}},
	{why: runnerLost, rank: ruled, keys: []string{
		"runner has received a shutdown signal", "lost communication with the server", "job failed (system failure)",
		"agent went offline during the build", "agent was removed", "agentofflineexception",
	}},
	{why: runnerLost, rank: erred, keys: []string{"hudson.remoting.channelclosedexception", "hudson.remoting.requestabortedexception"}},
	{why: killed, rank: stopped, keys: []string{"exit code 137"}},
	{why: cancelled, rank: stopped, keys: []string{"the operation was canceled", "job failed: canceled", "aborted by ", "finished: aborted"}},
}

// A retry, or a result of tests, shows that what came before it was not fatal.
var (
	retryKeys  = []string{"retrying", "trying again", "will retry"}
	resultKeys = []string{"--- ", "ok  \t", "fail\t", "tests run: ", " passed", " failed"}
	testResult = lazy.MustCompile(`^(?:--- (?:PASS|FAIL): |ok  \t|FAIL\t\S+\t\d|(?:\[\w+\] )?Tests run: \d|test result: |\s*Tests:? +\d|\d+ tests? completed|` +
		`=* ?\d+ (?:passed|failed).* in \d|\s*Summary \[)`)

	errorStarts   = []string{"error", "[error]", "fatal", "npm err", "e: ", "go: ", "curl: (", "docker: ", "err_pnpm"}
	goBuildStarts = []string{"compile: ", "link: ", "go: writing ", "go: creating work dir"}
)

const (
	// lastLines is how near the end of a step a fatal line is, counting only those that are not indented as a stack trace's are.
	lastLines = 50
	// lastErrors is the same for the error with which an action fails. A problem matcher marks lines of passing steps too.
	lastErrors = 5
)

type blame struct {
	line, why string
	rank      rank
}

// trouble finds out whether a job failed, and the line that blames the infrastructure for it.
type trouble struct {
	kept      blame
	suspect   blame // counts only if its step fails soon after it
	fresh     int   // the lines that suspect has left
	erring    int   // the lines in which the step's end would mean that it failed
	failed    bool
	concluded bool // the step that decides is over, and the rest is cleaning up
}

func (t *trouble) observe(line []byte, hits []hit, m mark, system string) {
	indented := len(line) == 0 || line[0] == ' ' || line[0] == '\t'
	if !indented {
		if t.fresh, t.erring = max(0, t.fresh-1), max(0, t.erring-1); m == failure {
			t.erring = lastErrors
		}
	}
	rule := len(troubleRules)
	for _, h := range hits {
		if h.kind == aRetry || h.kind == aResult && t.fresh+t.erring > 0 && testResult().Match(line) {
			if t.erring = 0; t.suspect.rank != unbuilt {
				t.fresh = 0
			}
		} else if h.kind == aTrouble && h.index < rule && (troubleRules[h.index].pattern == nil || troubleRules[h.index].pattern().Match(line)) {
			rule = h.index
		}
	}
	if rule < len(troubleRules) && m != warning && (has(line, gitlabVerdict) || !slices.Contains(hits, hit{kind: aRetry})) {
		t.weigh(line, troubleRules[rule].why, rankOf(line, rule, m == failure && !indented, system == jenkins && !indented))
	}
}

// rankOf returns zero for a line that blames nothing. flagged is GitHub's mark of an error; Jenkins has none for its own lines.
func rankOf(line []byte, rule int, flagged, jenkins bool) rank {
	var lowered [24]byte
	r, start := troubleRules[rule], lowered[:copy(lowered[:], line)]
	for i, c := range start {
		start[i] = lower(c)
	}
	verdict := has(line, gitlabVerdict)
	switch {
	case verdict && r.rank != stopped:
		return ruled
	case r.rank == stopped && r.why == cancelled && jenkins && !has(start, "aborted by ") && !has(start, "finished: "):
		return 0
	case r.rank != erred && (verdict || flagged || jenkins):
		return r.rank
	case r.rank == stopped || bytes.Contains(start, []byte("warn")):
		return 0
	case r.why == diskFull && (startsWithAny(start, goBuildStarts) || bytes.Contains(line, []byte("/link: "))):
		return unbuilt
	case flagged || r.pattern != nil || startsWithAny(start, errorStarts):
		return erred
	}
	return said
}

func (t *trouble) weigh(line []byte, why string, r rank) {
	quote := func() blame {
		const longest = 1000
		return blame{strings.ToValidUTF8(string(shortened(bytes.TrimSpace(line), longest)), "?"), why, r}
	}
	switch {
	case r == 0:
	case r == ruled || r == stopped:
		if r > t.kept.rank && (r == ruled || !t.failed) {
			t.kept = quote()
		}
		t.fail()
	case t.fresh == 0 || r > t.suspect.rank || r == t.suspect.rank && why != t.suspect.why:
		t.suspect, t.fresh = quote(), lastLines
	case why == t.suspect.why:
		t.fresh = lastLines
	}
}

// conclude ends the step that decides the job.
func (t *trouble) conclude() {
	if !t.concluded && t.fresh > 0 && t.suspect.rank > t.kept.rank {
		t.kept = t.suspect
	}
	t.concluded, t.fresh, t.erring = true, 0, 0
}

func (t *trouble) fail() {
	t.conclude()
	t.failed = true
}

func (t *trouble) nextStep() {
	if t.erring > 0 {
		t.fail()
	}
	t.fresh = 0
}

// end believes a suspect at the very end of a log that does not say how its step ended.
func (t *trouble) end() {
	t.failed = t.failed || t.erring > 0
	t.conclude()
}

func startsWithAny(line []byte, starts []string) bool {
	for _, start := range starts {
		if has(line, start) {
			return true
		}
	}
	return false
}
