package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkAudit judges reports of a project that declares every case, in files of 500 tests.
func BenchmarkAudit(b *testing.B) {
	const perFile, small = 500, 50_000
	measure := func(b *testing.B, cases int) (seconds, megabytes float64) {
		p := newProject(b, "sandbox", "projects/cases")
		p.shell(`git rm -rq . && echo 'module big' > go.mod`)
		for file := range cases / perFile {
			var source, report strings.Builder
			for i := range perFile {
				fmt.Fprintf(&source, "func TestNumber%d(t *testing.T) {\n\tif got := %[1]d; got < 0 {\n\t\tt.Error(got)\n\t}\n}\n", i)
				fmt.Fprintf(&report, `<testcase classname="big/p%d" name="TestNumber%d" time="0.010000"></testcase>`+"\n", file, i)
			}
			p.write(fmt.Sprintf("p%d/p_test.go", file), "package p\nimport \"testing\"\n"+source.String())
			p.write(fmt.Sprintf("reports/%d.xml", file), fmt.Sprintf("<testsuite timestamp=%q>%s</testsuite>", time.Now().Format(time.RFC3339), &report))
		}
		p.commit()
		var out strings.Builder
		cmd := p.command("audit", "--reports", "reports/*.xml", "--since", "1h")
		cmd.Stdout = &out
		seconds = timed(func() {
			must(b, cmd.Start())
			megabytes = peakMegabytes(cmd, 20*time.Millisecond)
		}).Seconds()
		if want := fmt.Sprintf("%d of %[1]d declared tests ran", cases); !strings.Contains(out.String(), want) {
			b.Fatalf("want %q in\n%s", want, &out)
		}
		return seconds, megabytes
	}
	seconds, megabytes := measure(b, small)
	moreSeconds, moreMegabytes := measure(b, 10*small)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds, "s")
	b.ReportMetric(megabytes, "MB")
	b.ReportMetric(moreSeconds, "s-at-10x")
	b.ReportMetric(moreMegabytes, "MB-at-10x")
	// A fifth over is noise.
	if seconds > 2 || megabytes > 200 || moreSeconds > 12*seconds || moreMegabytes > 12*megabytes {
		b.Errorf("%.2f s and %.0f MB, then %.2f s and %.0f MB; the goal is 2 s and 200 MB, growing linearly", seconds, megabytes, moreSeconds, moreMegabytes)
	}
}
