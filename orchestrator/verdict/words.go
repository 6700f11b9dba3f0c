package verdict

import (
	"fmt"
	"strconv"
	"strings"
)

// Percent writes a share with two significant digits, or three near the whole, and never rounds to 0 or 100.
func Percent(share float64) string {
	percent := 100 * share
	switch {
	case percent == 0 || percent == 100 || percent >= 10 && percent < 99:
		return strconv.FormatFloat(percent, 'f', 0, 64)
	case percent >= 99:
		return strconv.FormatFloat(min(percent, 99.9), 'f', 1, 64)
	case percent >= 1:
		return strconv.FormatFloat(percent, 'f', 1, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(percent, 'e', 1, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Plural writes a count of something.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Some lists the first few names.
func Some(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
