package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

var tonight = time.Date(2026, 3, 20, 2, 17, 0, 0, time.UTC)

func ago(nights int) time.Time { return tonight.AddDate(0, 0, -nights) }

func arm(profile string, attempts, failed int) verdict.Arm {
	a := verdict.Arm{
		Project: ".", Driver: "go", Profile: profile, Backend: "docker", Attempts: attempts, TestsRun: 20 * attempts, Failed: failed,
		Observed: verdict.Observed{Observed: record.Observed{Cores: 2, Libc: "none"}},
	}
	low, high := a.Rate().Interval(verdict.Confidence)
	a.Interval = &[2]float64{low, high}
	return a
}

func race() verdict.Finding {
	return verdict.Finding{
		Test: "bus.TestSend", Verdict: verdict.Flaky, Signature: "5e1d", Summary: "bus.TestSend fails when a pause falls at bus/bus.go:38",
		Message: "bus_test.go:41: second frame never arrived", Failed: 29, Attempts: 30, Plain: &record.Rate{Failed: 3, Attempts: 300}, Attempt: 112, Recipe: "send.yaml",
		Causes: []verdict.Cause{{Kind: "delay", Name: "bus/bus.go:38", Detail: "3 ms is enough", Source: "b.sent++", Around: []record.Line{
			{Number: 36, Text: "func (b *Bus) Send(f Frame) {"}, {Number: 37, Text: "\tb.frames <- f"}, {Number: 38, Text: "\tb.sent++"}, {Number: 39, Text: "}"},
		}}},
	}
}

func sweepResult() verdict.Result {
	send, proof := race(), arm("the recipe of db.TestZone", 20, 20)
	send.State, send.FirstSeen, proof.Check = record.New, tonight, record.Proof
	return verdict.Result{
		ID: "7f3a", Command: "sweep", Verdict: verdict.Flaky, Summary: send.Summary, FailOnNew: true, Started: tonight, ElapsedMS: 18e5, Commit: "94ed98b", Next: "repro replay send.yaml",
		Arms: []verdict.Arm{arm("clean", 1, 0), arm("delays", 100, 4), arm("clean", 29, 0), arm("delays", 200, 15)}, Checks: []verdict.Arm{proof},
		Findings: []verdict.Finding{
			send,
			{Test: "db.TestPool", Verdict: verdict.Flaky, Signature: "90aa", Summary: "db.TestPool fails on one core", State: record.Worse, FirstSeen: ago(12), Failed: 20, Attempts: 45, Recipe: "pool.yaml"},
			{Test: "db.TestZone", Verdict: verdict.Flaky, Signature: "c3f0", Summary: "db.TestZone fails in Chatham", State: record.Known, FirstSeen: ago(3), Failed: 20, Attempts: 20, Recipe: "zone.yaml"},
		},
		Earlier: []record.Tracked{
			{Key: "77b2", Test: "api.TestRetry", State: record.Known, FirstSeen: ago(5), Passes: 40, Needed: 180},
			{Key: "1c09", Test: "api.TestLogin", State: record.Gone, FirstSeen: ago(9), Passes: 60, Needed: 60},
			{Key: "hollow api.TestOld", Test: "api.TestOld", State: record.Removed, FirstSeen: ago(19)},
		},
	}
}

func triageResult(v verdict.Verdict) verdict.Result {
	r := verdict.Result{
		ID: "7f3b", Command: "triage", Verdict: v, Summary: "the answer of triage", Started: tonight, Arms: []verdict.Arm{arm("runner", 300, 0)},
		Triage: &record.Triage{
			System: "GitHub Actions", Commit: "94ed98b", Runner: "ubuntu-24.04", CPUs: 4, Memory: 16 << 30,
			Sightings: []*record.Sighting{{Test: "bus.TestSend", Signature: "ab12", Message: "second frame never arrived", Attempts: 300}},
		},
		Findings: []verdict.Finding{{Test: "bus.TestSend", Verdict: verdict.Flaky, Signature: "0dd0", Summary: "bus.TestSend fails in another way", Failed: 2, Attempts: 9, Unmatched: true}},
	}
	if v == verdict.Reproduced {
		same := race()
		same.Verdict, same.Summary, r.Triage.Sightings[0].Matched = v, r.Summary, same.Signature
		r.Findings = slices.Insert(r.Findings, 0, same)
	}
	return r
}

func verifyResult(v verdict.Verdict) verdict.Result {
	r := verdict.Result{
		Command: "verify", Verdict: v, Summary: "the answer of verify",
		Verification: &record.Verification{Test: "bus.TestSend", Signature: "5e1d", Control: record.Rate{Failed: 29, Attempts: 30}, Needed: 60, Passed: 41},
	}
	if v == verdict.NotFixed {
		r.Findings = []verdict.Finding{{Test: "bus.TestSend", Signature: "5e1d", Verdict: v, Summary: r.Summary, Failed: 1, Attempts: 42}}
	}
	return r
}

// inOrder wants each part after the one before.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest, found := text, false
	for _, part := range parts {
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or too early in\n%s", part, text)
		}
	}
}

func TestSweepEndsWithItsRankedList(t *testing.T) {
	const start = ` PROFILE  BACKEND  CPUS     LIBC  ATTEMPTS  TESTS RUN  FAILED  RATE (95%)
 clean    docker   2 cores  none        30        600       0  under 12%
 delays   docker   2 cores  none       300       6000      19  6.3% (3.9 to 9.7)

 NEW FLAKY  bus.TestSend`
	const end = `
 STATE    FIRST SEEN  TEST           SIGNATURE  EVIDENCE
 new      2026-03-20  bus.TestSend   5e1d       flaky, failed 29 of 30
 worse    2026-03-08  db.TestPool    90aa       flaky, failed 20 of 45
 known    2026-03-17  db.TestZone    c3f0       flaky, failed 20 of 20
 known    2026-03-15  api.TestRetry  77b2       not seen tonight; 40 of the 180 passes needed
 gone     2026-03-11  api.TestLogin  1c09       passed 60 times since it last failed
 removed  2026-03-01  api.TestOld    -          the test no longer exists

 Next:  repro replay send.yaml
`
	if got := render(t, sweepResult(), "table"); !strings.HasPrefix(got, start) || !strings.HasSuffix(got, end) {
		t.Errorf("got\n%s", got)
	}
	inOrder(t, render(t, sweepResult(), "markdown"), "| clean |", "**new flaky**", "pool.yaml", "\n\n| STATE |", "| new | 2026-03-20 |", "| worse |", "40 of the 180", "| gone |", "| removed |", "|\n\nNext:")
}

func TestTriageShowsTheLogItsVerdictAndOtherFailures(t *testing.T) {
	for _, v := range []verdict.Verdict{verdict.Reproduced, verdict.NotReproduced, verdict.Infrastructure} {
		for format, label := range map[string]string{"table": strings.ToUpper(string(v)) + "  ", "markdown": "**" + string(v) + "**: ", "html": string(v) + "</b> "} {
			out := render(t, triageResult(v), format)
			inOrder(t, out, "GitHub Actions", "94ed98b", "ubuntu-24.04, 4 CPUs, 16GiB", "ab12", "never arrived", label+"the answer of triage", "Other failures", "in another way")
			if strings.Contains(out, "--match") || strings.Contains(out, "2 of 9") {
				t.Errorf("%s speaks of --match, or gives a search's rate:\n%s", format, out)
			}
		}
	}
}

func TestVerifyShowsBothSides(t *testing.T) {
	for _, v := range []verdict.Verdict{verdict.Fixed, verdict.NotFixed, verdict.Inconclusive} {
		for _, format := range []string{"table", "markdown", "html"} {
			inOrder(t, render(t, verifyResult(v), format), "5e1d", "29 of 30", "passed 41 times", "needs 60", "the answer of verify")
		}
	}
}

func TestJUnitAgreesWithTheExitStatus(t *testing.T) {
	known, strict, quiet := sweepResult(), sweepResult(), sweepResult()
	known.Findings, strict.FailOnNew = known.Findings[2:], false
	quiet.Verdict, quiet.Findings, quiet.Arms = verdict.Stable, nil, append(quiet.Arms, arm("had no time", 0, 0))
	cut := known
	cut.Error = "no space left"
	for name, c := range map[string]struct {
		verdict.Result
		want string // a letter for each case: passed, failure, error or skipped
	}{
		"new": {sweepResult(), "ffssps"}, "known": {known, "ssps"}, "any": {strict, "fffsps"}, "stable": {quiet, "spspp"}, "error": {cut, "sspse"},
		"fixed": {verifyResult(verdict.Fixed), "p"}, "not fixed": {verifyResult(verdict.NotFixed), "f"}, "inconclusive": {verifyResult(verdict.Inconclusive), "e"},
		"reproduced": {triageResult(verdict.Reproduced), "ff"}, "not reproduced": {triageResult(verdict.NotReproduced), "fe"}, "infrastructure": {triageResult(verdict.Infrastructure), "fe"},
	} {
		var suite junitSuite
		if err := xml.Unmarshal([]byte(render(t, c.Result, "junit")), &suite); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, each := range suite.Cases {
			got += string("fesp"[slices.Index([]bool{each.Failure != nil, each.Error != nil, each.Skipped != nil, true}, true)])
		}
		counts := []int{len(got), strings.Count(got, "f"), strings.Count(got, "e"), strings.Count(got, "s")}
		if got != c.want || strings.ContainsAny(got, "fe") != (c.ExitCode() != 0) || !slices.Equal(counts, []int{suite.Tests, suite.Failures, suite.Errors, suite.Skipped}) {
			t.Errorf("%s: got %s with exit status %d, want %s: %+v", name, got, c.ExitCode(), c.want, suite)
		}
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	long := strings.Repeat("😀`", 1100)
	r := filled(long)
	r.Error, r.Next = "x\n"+strings.Repeat("`", 1<<20), strings.Repeat("`", 1<<20)
	for i := range 100 {
		name := fmt.Sprint(i, long)
		f := verdict.Finding{Test: name, Summary: name, Unmatched: i%2 == 0, Causes: []verdict.Cause{{Name: name, Source: name}}}
		r.Findings, r.Notes, r.Arms = append(r.Findings, f), append(r.Notes, name), append(r.Arms, verdict.Arm{Project: name})
		r.Earlier, r.Triage.Toolchains[name] = append(r.Earlier, record.Tracked{Test: name}), name
	}
	out := render(t, r, "markdown")
	if len(out) >= 1<<20 || strings.Count(out, "does not fit") != 6 {
		t.Errorf("%d bytes, with %d sections cut", len(out), strings.Count(out, "does not fit"))
	}
	checkMarkdown(t, out)
}
