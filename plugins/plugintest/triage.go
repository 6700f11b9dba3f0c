package plugintest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"repro/plugins"
)

// ReadLog returns the text of a file.
func ReadLog(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Sighted writes each sighting as test|kind|function|message, with … after a partial message, and then any place and seed.
func Sighted(t rapid.TB, driver plugins.Driver, root string, log plugins.Log) (all []string) {
	log.Files, _ = doublestar.Glob(os.DirFS(root), "**", doublestar.WithFilesOnly())
	step, err := driver.Next(context.Background(), plugins.Turn{Stage: plugins.Triage, Source: root, Log: log})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range step.Sightings {
		found, err := driver.Detect(context.Background(), plugins.Query{Root: root, Dir: s.Dir, Files: log.Files, Targets: s.Target})
		if err != nil || len(found.Projects) != 1 || len(found.Unknown) > 0 {
			t.Errorf("the target of %+v gives %+v and %v", s, found, err)
		}
		line := strings.Join([]string{s.Test, s.Kind, s.Function, s.Message}, "|")
		if s.Partial {
			line += "…"
		}
		if s.Place != "" {
			line += " @" + s.Place
		}
		if s.Replays {
			line += fmt.Sprint(" seed ", s.Seed)
		}
		all = append(all, line)
	}
	slices.Sort(all)
	return all
}

// Excerpts returns a log of those texts.
func Excerpts(texts ...string) plugins.Log { return plugins.Log{Excerpts: texts} }

// Reported returns a log of the failures in a report.
func Reported(failures ...plugins.Reported) plugins.Log { return plugins.Log{Reported: failures} }

// A Case is a log of the project at Root, and what Sighted should give.
type Case struct {
	Root string
	Log  plugins.Log
	Want []string
}

// Check also requires one of the driver's signs in each text that has a failure.
func Check(t *testing.T, driver plugins.Driver, signs []string, cases map[string]Case) {
	for name, c := range cases {
		if got := Sighted(t, driver, c.Root, c.Log); !slices.Equal(got, c.Want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.Want)
		}
		text := strings.Join(c.Log.Excerpts, "")
		if text != "" && len(c.Want) > 0 && !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			t.Errorf("%s has no sign", name)
		}
	}
}

// Mangled draws texts from pieces of a log, cut short and with noise.
func Mangled(log string) *rapid.Generator[string] {
	lines := strings.SplitAfter(log, "\n")
	piece := rapid.Custom(func(t *rapid.T) string {
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		text := strings.Join(lines[from:min(len(lines), from+rapid.IntRange(1, 30).Draw(t, "lines"))], "")
		return text[:max(0, len(text)-rapid.IntRange(0, 40).Draw(t, "cut"))] + rapid.StringN(0, 3, -1).Draw(t, "noise")
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "\n") })
}
