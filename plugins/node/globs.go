package node

import (
	"regexp"
	"strings"
	"sync"

	"repro/lazy"
)

var globs sync.Map

// matchGlob matches as picomatch does, which both runners use. It knows groups such as ?(a|b), which doublestar does not.
func matchGlob(pattern, name string) bool {
	compiled, ok := globs.Load(pattern)
	if !ok {
		compiled, _ = regexp.Compile("^" + globToRegexp(pattern) + "$")
		globs.Store(pattern, compiled)
	}
	re := compiled.(*regexp.Regexp)
	return re != nil && re.MatchString(name)
}

var globToken = lazy.MustCompile(`(?s)\\.|\*\*/|\*\*$|[?*+@]?\(|\[[^\]]+\]|.`)

func globToRegexp(pattern string) string {
	var closers []string
	return globToken().ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token[0] == '\\':
			return regexp.QuoteMeta(token[1:])
		case token == "{" || strings.HasSuffix(token, "("):
			closers = append(closers, ")"+strings.Trim(token, "{(@"))
			return "(?:"
		case len(closers) > 0 && (token == "}" || token == ")"):
			closer := closers[len(closers)-1]
			closers = closers[:len(closers)-1]
			return closer
		case len(closers) > 0 && (token == "," || token == "|"):
			return "|"
		case token[0] == '[' && len(token) > 1:
			return strings.Replace(token, "[!", "[^", 1)
		}
		if wildcard, ok := wildcards[token]; ok {
			return wildcard
		}
		return regexp.QuoteMeta(token)
	})
}

var wildcards = map[string]string{"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
