// Package suggest finds the name that a misspelling was meant to be.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that is closest to a wrong one, or "" if none is close.
func Nearest(wrong string, known []string) (best string) {
	typed := strings.ToLower(wrong)
	least := max(2, len(typed)/3) + 1
	for _, name := range slices.Sorted(slices.Values(known)) {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(typed, lower)
		if strings.Contains(lower, typed) { // a name cut short, or without its prefix
			distance = min(distance, 2)
		}
		if name != wrong && distance < least {
			best, least = name, distance
		}
	}
	return best
}
