package report

import (
	"strings"
	"testing"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
)

func render(t interface{ Fatal(...any) }, r verdict.Result, format string) string {
	return renderWith(t, r, format, Extras{})
}

func renderWith(t interface{ Fatal(...any) }, r verdict.Result, format string, extras Extras) string {
	var out strings.Builder
	if err := Write(&out, r, format, false, extras); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTable(t *testing.T) {
	r := verdict.Result{
		Verdict: verdict.Flaky, Next: "repro show 7f3a --attempt 112",
		Arms: []verdict.Arm{
			{
				Profile: "host", Backend: "host", Attempts: 300, TestsRun: 300, MedianMS: 11, Interval: &[2]float64{0, 0.0122},
				Observed: verdict.Observed{Observed: record.Observed{Cores: 14, Libc: "glibc 2.39"}},
			},
			{
				Profile: "cpus=0.5", Backend: "docker", Attempts: 300, TestsRun: 300, Failed: 19, MedianMS: 24, Interval: &[2]float64{0.0386, 0.0971},
				Observed: verdict.Observed{Observed: record.Observed{CPUs: 0.5, Cores: 14, Libc: "glibc 2.36"}, Periods: 100, ThrottledPeriods: 41},
			},
		},
		Findings: []verdict.Finding{
			{Test: "bus.T/a", Parent: "bus.T", Verdict: verdict.Flaky, Summary: "bus.T/a fails", Failed: 19, Message: "t.go:41: late\nby 3ms", Log: "repro show"},
			{Test: "bus.T/b", Parent: "bus.T", Verdict: verdict.Flaky, Summary: "bus.T/b fails", Failed: 19, Message: "t.go:41: late\nby 5ms"},
		},
	}
	const want = ` PROFILE   BACKEND  CPUS       LIBC        TESTS RUN  FAILED  RATE (95%)         MEDIAN
 host      host     14 cores   glibc 2.39        300       0  under 1.2%          11 ms
 cpus=0.5  docker   0.5 (41%)  glibc 2.36        300      19  6.3% (3.9 to 9.7)   24 ms

 FLAKY  bus.T/a fails
        19×  t.go:41: late
             by 3ms
             likewise 1 more subtest of bus.T
             log: repro show
 Next:  repro show 7f3a --attempt 112
`
	if got := render(t, r, "table"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
