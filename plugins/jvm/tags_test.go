package jvm

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// drawExpression returns a tag expression and its value.
func drawExpression(t *rapid.T, tags []string, depth int) (string, bool) {
	if depth == 0 {
		tag := rapid.SampledFrom([]string{"a", "b", "c-d"}).Draw(t, "tag")
		return tag, slices.Contains(tags, tag)
	}
	a, x := drawExpression(t, tags, depth-1)
	b, y := drawExpression(t, tags, depth-1)
	switch rapid.IntRange(0, 2).Draw(t, "form") {
	case 0:
		return "(" + a + " & !" + b + ")", x && !y
	case 1:
		return "(" + a + "|" + b + ")", x || y
	}
	return "(" + a + " | " + b + " & none())", x || y && len(tags) == 0
}

func TestTagExpressions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tags := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c-d"})).Draw(t, "tags")
		expression, want := drawExpression(t, tags, rapid.IntRange(0, 3).Draw(t, "depth"))
		if matchesTags(expression, Test{Kind: KindJupiter, Tags: tags}) != want {
			t.Fatalf("%s over %q: want %v", expression, tags, want)
		}
	})
}
