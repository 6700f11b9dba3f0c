package cilog

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"repro/orchestrator/cilog/cilogtest"
	"repro/plugins"
)

const report = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="s">
<testcase classname="Bus" name="passes"/>
<testcase classname="Bus" name="fails"><failure message="no frame">one
two</failure></testcase>
<testcase classname="Bus" name="retried"><flakyFailure message="late"><stackTrace>at Bus</stackTrace></flakyFailure></testcase>
</testsuite>
`

func TestReports(t *testing.T) {
	want := []plugins.Reported{{Class: "Bus", Name: "fails", Message: "no frame", Text: "one\ntwo"}, {Class: "Bus", Name: "retried", Message: "late", Text: "at Bus"}}
	forms := cilogtest.Wrappings(report, commit)
	for i, form := range [][]byte{
		forms["plain"], forms["plain-crlf"], forms["plain-utf16"],
		cilogtest.Zip("a/", "", "a/summary.xml", `<?xml version="1.0"?><summary/>`, "a/shot.png", "\x00\x00\x00\x01", "a/TEST-Bus.xml", report),
	} {
		if got := mustRead(t, string(form)); !slices.Equal(got.Reported, want) || len(got.Excerpts) != len(signs) {
			t.Errorf("form %d: %+v", i, got)
		}
	}
}

// declaring returns a zip whose entries hold 100 bytes, whatever they declare.
func declaring(sizes ...uint64) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i, size := range sizes {
		f, _ := w.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), CompressedSize64: 100, UncompressedSize64: size})
		_, _ = f.Write(bytes.Repeat([]byte("x"), 100))
	}
	_ = w.Close()
	return packed.Bytes()
}

func TestBadInputGetsAClearError(t *testing.T) {
	random := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	good := cilogtest.Zip("0_a.txt", "--- FAIL")
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "is empty"},
		{[]byte("\ufeff \r\n"), "is empty"},
		{[]byte("\xff\xfe"), "is empty"},
		{random, "binary"},
		{make([]byte, 100), "binary"},
		{[]byte(report[:150]), "not well-formed"},
		{[]byte(`<?xml version="1.0"?><project/>`), "not a JUnit report"},
		{good[:len(good)-10], "cut short"},
		{cilogtest.Zip(), "no log"},
		{cilogtest.Zip("in.zip", string(good)), "zip within a zip"},
		{cilogtest.Zip("a.txt", "fine", "b.xml", report[:150]), `"b.xml": it is not well-formed`},
		{declaring(maxZip/2, maxZip/2+1), "limit of 1 GiB"},
		{declaring(1<<63, 1<<63), "limit of 1 GiB"},
		{declaring(10), "larger than it declares"},
		{declaring(make([]uint64, maxJobs+1)...), "limit of 10000 entries"},
	} {
		path := filepath.Join(t.TempDir(), "log")
		if err := os.WriteFile(path, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, fromFile := ReadFile(t.Context(), path, signs)
		_, fromPipe := Read(t.Context(), bytes.NewReader(c.data), signs)
		if !strings.Contains(fmt.Sprint(fromFile), c.want) || !strings.Contains(fmt.Sprint(fromPipe), c.want) {
			t.Errorf("want %q, got %v and %v", c.want, fromFile, fromPipe)
		}
	}
	if _, err := ReadFile(t.Context(), t.TempDir(), signs); !errors.Is(err, errFolder) {
		t.Errorf("a folder: %v", err)
	}
	if _, err := ReadFile(t.Context(), filepath.Join(t.TempDir(), "absent"), signs); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("no file: %v", err)
	}
	broken := errors.New("broken")
	if _, err := Read(t.Context(), io.MultiReader(repeated("line\n", 2*blockSize), iotest.ErrReader(broken)), signs); !errors.Is(err, broken) {
		t.Errorf("a failed read: %v", err)
	}
}

func TestAPipedZipLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	got := mustRead(t, string(cilogtest.Zip("0_a.txt", "●")))
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 || len(got.Excerpts[2]) != 1 {
		t.Errorf("%v, %v, %+v", left, err, got)
	}
}

func TestAnInterruptEndsTheWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	go func() {
		_, _ = w.Write([]byte("line\n"))
		cancel()
	}()
	if _, err := Read(ctx, r, signs); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// repeated gives whole copies of text, to at least a size.
func repeated(text string, size int) io.Reader {
	block := strings.Repeat(text, 1+blockSize/len(text))
	var blocks []io.Reader
	for ; size > 0; size -= len(block) {
		blocks = append(blocks, strings.NewReader(block))
	}
	return io.MultiReader(blocks...)
}

// BenchmarkRead reads 200 MB with 42 signs. The goal is 2 s and 60 MB. MB-held is the most that the process has had so far.
func BenchmarkRead(b *testing.B) {
	many := [][]string{{"--- FAIL"}, {"FAILED"}, {"●"}, {"[ERROR]"}, {"panicked at"}, {" FAIL "}}
	for i := range many {
		for _, start := range []string{"Error: ", "test ", "  at ", "expected ", "=== ", "Tests "} {
			many[i] = append(many[i], fmt.Sprint(start, "sign ", i))
		}
	}
	output := []string{"=== RUN   TestSend\n", "    bus_test.go:41: the frame for subscriber 17 arrived after 12ms, as expected\n", "--- PASS: TestSend (0.01s)\n"}
	each := func(format func(string) string) (text string) {
		for _, line := range output {
			text += format(line)
		}
		return text
	}
	for _, c := range [][2]string{
		{"plain", strings.Join(output, "")},
		{"github", each(func(line string) string { return stamp + line })},
		{"gh-colour", each(func(line string) string { return "test\tRun\t" + stamp + "\x1b[32m✓\x1b[39m \x1b[2m" + line })},
		{"gitlab", each(func(line string) string { return "2026-03-01T10:11:12.123456Z 01O " + line })},
		{"jenkins", each(func(line string) string { return "[2026-03-01T10:11:12.123Z] " + line })},
		{"json", each(func(line string) string { return outputEvent("example.com/bus", "TestSend", line) })},
		{"one-line", "no end "},
		{"troubled", "error: no space left on device\n" + strings.Join(output, "")},
		{"all-signs", stamp + "--- FAIL FAILED ● [ERROR] panicked at FAIL \n"},
	} {
		b.Run(c[0], func(b *testing.B) {
			const size = 200e6
			b.SetBytes(size)
			for b.Loop() {
				log, err := Read(b.Context(), io.MultiReader(repeated(c[1], size), strings.NewReader("\n--- FAIL: TestLast\n")), many)
				if err != nil || len(log.Excerpts[0]) == 0 {
					b.Fatal(err, log.Facts)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "MB-held")
		})
	}
}
