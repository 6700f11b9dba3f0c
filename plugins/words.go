package plugins

import "repro/lazy"

var (
	word         = lazy.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	inQuotes     = lazy.MustCompile(`"([^"]*)"|'([^']*)'`)
	flagAndValue = lazy.MustCompile(`^(--?[\w.-]+) +(?:"([^"]*)"|'([^']*)'|(.*))$`)
)

// Words splits a line of arguments in which quotes group, and a backslash is ordinary.
func Words(line string) []string {
	words := word().FindAllString(line, -1)
	for i := range words {
		words[i] = inQuotes().ReplaceAllString(words[i], "$1$2")
	}
	return words
}

// SplitFlags parts each flag from a value that the user quoted with it, as in "--features slow".
func SplitFlags(args ...string) (words []string) {
	for _, arg := range args {
		if m := flagAndValue().FindStringSubmatch(arg); m != nil {
			words = append(words, m[1], m[2]+m[3]+m[4])
		} else {
			words = append(words, arg)
		}
	}
	return words
}
