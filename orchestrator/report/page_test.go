package report

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/record"
)

// program finds one on PATH or where .ci/install puts it. Its absence fails the test in CI, and skips it elsewhere.
func program(t *testing.T, name string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; .ci/install installs it", name)
	}
	t.Skipf("%s is missing; .ci/install installs it", name)
	return ""
}

// sweepExtras has two weeks up to tonight, and one night after it.
func sweepExtras() Extras {
	test := func(name, profile string, failed func(nightsAgo int) int) record.TestHistory {
		h := record.TestHistory{Test: name}
		for n := 13; n >= -1; n-- {
			for _, p := range []string{"clean", "delays", "foreign", "one-core", "shuffled", "starved"} {
				night := record.Night{Date: day(ago(n)), Profile: p, Attempts: 200}
				if p == profile {
					night.Failed = failed(n)
				}
				if p != "delays" || name != "db.TestZone" {
					h.Nights = append(h.Nights, night)
				}
			}
		}
		return h
	}
	return Extras{
		Logs: map[int]string{112: "=== RUN   TestSend\n<script>alert(1)</script> " + strings.Repeat("long", 100)},
		History: record.History{Tests: []record.TestHistory{
			test("api.TestLogin", "starved", func(n int) int { return max(0, n-4) }),
			test("api.TestNextNight", "clean", func(n int) int { return max(0, -n) }),
			test("bus.TestSend", "delays", func(n int) int { return max(0, 1-n) }),
			test("db.TestPool", "one-core", func(n int) int { return 60 / (n + 2) }),
			test("db.TestZone", "foreign", func(int) int { return 200 }),
		}},
	}
}

func TestIntervalsAreDrawnWhereTheyLie(t *testing.T) {
	// 3 of 300 lies between 0.21% and 2.9%, whose roots are 4.5% and 17%.
	inOrder(t, render(t, sweepResult(), "html"), "with nothing injected", "3 of 300", "1.0% (0.21 to 2.9)", `x1="4.5%" x2="17.0%"`, `cx="10.0%"`)
}

func TestALongLogKeepsBothEnds(t *testing.T) {
	out := renderWith(t, sweepResult(), "html", Extras{Logs: map[int]string{112: "its start" + strings.Repeat("x", 4*logBytes) + "its end"}})
	if inOrder(t, out, "its start", "bytes left out", "its end"); len(out) > 2*logBytes {
		t.Errorf("the page has %d bytes", len(out))
	}
}

// probe opens pages in frames as wide as a phone, and writes down what the browser made of them.
const probe = `<!doctype html><meta charset="utf-8">
<iframe src="/sweep" width="360" style="color-scheme: light"></iframe><iframe src="/sweep" width="360" style="color-scheme: dark"></iframe>
<iframe src="/markup" width="360"></iframe><iframe src="/tampered"></iframe><output></output>
<script>
onload = () => {
  const [light, dark, markup, tampered] = [...document.querySelectorAll("iframe")].map(f => f.contentDocument);
  const texts = (d, selector) => [...d.querySelectorAll(selector)].map(e => e.textContent);
  const paper = d => d.defaultView.getComputedStyle(d.body).backgroundColor;
  const log = light.querySelector("details pre"), shown = [log.checkVisibility()];
  light.querySelector("summary").click();
  shown.push(log.checkVisibility());
  const dots = [...light.querySelectorAll(".plot")[1].querySelectorAll("circle")].map(c => c.getBoundingClientRect().top);
  document.querySelector("output").textContent = JSON.stringify({
    paper: [paper(light), paper(dark)], shown, log: log.textContent.includes("<script>alert(1)"),
    fits: [light, markup].map(d => d.documentElement.scrollWidth <= d.documentElement.clientWidth),
    totals: texts(light, ".totals li"), marked: texts(light, "mark"), tests: texts(light, ".heat th[scope=row]"),
    heat: [1, 2, 3, 4].map(level => texts(light, "td.heat" + level).join()), notRun: texts(light, "td[title='not run']").length,
    nights: dots.length, rises: dots[0] > dots.at(-1),
    foreign: markup.querySelectorAll("script, img, testcase, [onclick]").length, obeyed: tampered.title == "obeyed",
  });
};
</script>`

const probed = `{
	"paper": ["rgb(255, 255, 255)", "rgb(18, 22, 28)"], "shown": [false, true], "log": true, "fits": [true, true],
	"totals": ["1 new", "1 worse", "2 known", "1 gone", "1 removed", "350 attempts", "7000 tests run"], "marked": ["38\tb.sent++"],
	"tests": ["bus.TestSend", "db.TestPool", "db.TestZone", "api.TestLogin"], "heat": ["1/200", "", "30/200", "200/200"], "notRun": 1,
	"nights": 14, "rises": true, "foreign": 0, "obeyed": false
}`

func TestPageInABrowser(t *testing.T) {
	browser := program(t, "chromium")
	sweep, text := renderWith(t, sweepResult(), "html", sweepExtras()), strings.Join(markupPieces, "")+strings.Repeat("long", 100)
	pages := map[string]string{
		"/": probe, "/favicon.ico": "", "/sweep": sweep, "/markup": renderWith(t, filled(text), "html", filledExtras(text)),
		// The policy must hold even against markup that did get in.
		"/tampered": sweep + `<script>document.title = "obeyed"</script><img src="/image">`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, known := pages[r.URL.Path]
		if !known {
			t.Errorf("a page asked for %s", r.URL)
		}
		_, _ = io.WriteString(w, page)
	}))
	defer server.Close()

	// Not t.TempDir: the browser's helpers may write there for a moment after it ends.
	home, err := os.MkdirTemp("", "repro-browser")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	args := append(strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --no-proxy-server"),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+home, "--dump-dom")
	if os.Geteuid() == 0 { // it does not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, browser, append(args, server.URL)...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Minute
	dom, err := cmd.Output()
	answer := regexp.MustCompile(`<output>(.+)</output>`).FindSubmatch(dom)
	if answer == nil {
		t.Fatalf("the probe gave no answer: %v\n%s", err, &stderr)
	}
	var got, want map[string]any
	if json.Unmarshal([]byte(html.UnescapeString(string(answer[1]))), &got) != nil || json.Unmarshal([]byte(probed), &want) != nil {
		t.Fatalf("not JSON: %s", answer[1])
	}
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("%s: got %q, want %q", name, fmt.Sprint(got[name]), fmt.Sprint(want[name]))
		}
	}
}
