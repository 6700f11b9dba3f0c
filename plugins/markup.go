package plugins

import (
	"maps"
	"slices"
	"strings"
)

// Unmarker applies a Process.Markup. Of two codes that begin alike, it takes the longer.
func Unmarker(markup map[string]string) *strings.Replacer {
	var pairs []string
	for _, code := range slices.Backward(slices.Sorted(maps.Keys(markup))) {
		pairs = append(pairs, code, markup[code])
	}
	return strings.NewReplacer(pairs...)
}
