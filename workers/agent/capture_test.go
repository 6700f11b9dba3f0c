package agent

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

func TestCaptureKeepsEndsAndMarkedLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marker := rapid.SampledFrom([]string{"\x16", "##mark "}).Draw(t, "marker")
		var whole []byte
		var want []string
		for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 10, 5000, 70_000}), 0, 8).Draw(t, "texts") {
			want = append(want, fmt.Sprintf("%sline %d\n", marker, i))
			whole = slices.Concat(whole, bytes.Repeat([]byte{'a' + byte(i)}, size), []byte(want[i]))
		}
		c := newCapture(marker)
		for chunk := range slices.Chunk(whole, rapid.SampledFrom([]int{3, 4096, 1 << 20}).Draw(t, "chunk")) {
			_, _ = c.Write(chunk)
		}
		log, digest, overflow := c.result()
		if len(whole) <= 2*logEnd {
			if !bytes.Equal(log, whole) || digest != nil {
				t.Fatal("short output must be kept whole")
			}
			return
		}
		if overflow || !bytes.HasPrefix(log, whole[:logEnd]) || !bytes.HasSuffix(log, whole[len(whole)-logEnd:]) || len(log) > 2*logEnd+100 {
			t.Fatalf("the log of %d bytes has %d", len(whole), len(log))
		}
		for _, line := range want {
			_, rest, found := bytes.Cut(digest, []byte(line))
			if digest = rest; !found {
				t.Fatalf("the digest lost %q", line)
			}
		}
	})
}

func TestCaptureKeepsBothEndsOfALongMarkedLine(t *testing.T) {
	c := newCapture("#")
	_, _ = c.Write([]byte("#first" + strings.Repeat(".", 4*logEnd) + "last\n"))
	_, digest, _ := c.result()
	if line, rest, _ := strings.Cut(string(digest), "\n"); !strings.HasPrefix(line, "#first") || !strings.HasSuffix(line, "last") || rest != "" || len(line) > 2*lineEnd+100 {
		t.Errorf("got a line of %d bytes, and %d more", len(line), len(rest))
	}
}

func TestMergeEnv(t *testing.T) {
	got := mergeEnv([]string{"PATH=/bin", "A=1", "AB=2"}, []string{"A=$PATH", "PATH=/go:$PATH"})
	if want := "AB=2 A=$PATH PATH=/go:/bin"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
