package signature

import (
	"fmt"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

func TestNoiseIsRemoved(t *testing.T) {
	for _, pair := range [][2]string{
		{"a_test.go:41: took 1m2.5s", "a_test.go:57: took 980µs"},
		{"open /home/dev/app/data.json: missing", "open /repro/snap/src/app/data.json: missing"},
		{"in /tmp/TestX123/001/a", "in /var/folders/zz/T/TestX9/001/a"},
		{"dial 127.0.0.1:4312", "dial [::1]:55001"},
		{"id 123e4567-e89b-12d3-a456-426614174000 at 0xc000123abc", "id 00000000-aaaa-bbbb-cccc-dddddddddddd at 0x1f"},
		{"at 2026-01-02 03:04:05.6 +0000 UTC m=+0.1", "at 2027-11-12T13:14:15+09:00"},
		{"got [1 2 3]", "got [7]"},
		{"\x1b[31mnot  equal\x1b[0m\r\n", "not equal"},
	} {
		if a, b := Title(pair[0]), Title(pair[1]); a != b {
			t.Errorf("%q and %q differ as %q and %q", pair[0], pair[1], a, b)
		}
	}
}

func TestDifferentFailuresStayApart(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range [][4]string{
		{"T", "panic", "f", "open a.json"}, {"U", "panic", "f", "open a.json"}, {"T", "hang", "f", "open a.json"},
		{"T", "panic", "g", "open a.json"}, {"T", "panic", "f", "open b.json"}, {"T", "panic", "f", "open /x/c.json"},
	} {
		id := Of(f[0], f[1], f[2], f[3])
		if seen[id] {
			t.Errorf("%q repeats a signature", f)
		}
		seen[id] = true
	}
}

func TestNumbersNeverMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message := func() string {
			return fmt.Sprintf("x.go:%d: got %d after %v at %#x, %v", rapid.IntRange(1, 9999).Draw(t, "line"), rapid.Int().Draw(t, "n"),
				time.Duration(rapid.Int64().Draw(t, "d")), rapid.Uint64().Draw(t, "address"), rapid.Float64Range(-1e9, 1e9).Draw(t, "f"))
		}
		if a, b := message(), message(); Title(a) != Title(b) {
			t.Fatalf("%q against %q", Title(a), Title(b))
		}
	})
}

func TestTitleIsShortText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if title := Title(string(rapid.SliceOf(rapid.Byte()).Draw(t, "message"))); len(title) > titleLength || !utf8.ValidString(title) {
			t.Fatalf("%q", title)
		}
	})
}
