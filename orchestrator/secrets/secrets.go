// Package secrets keeps the values of the host's variables out of what repro
// prints and stores.
package secrets

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Values shorter than these would match ordinary words and numbers all over a log.
const (
	shortestSecret = 4
	shortestPassed = 8
)

var (
	secretName = regexp.MustCompile(`(?i)secret|token|passw|passphrase|credential|private_?key|api_?key|access_?key|(^|_)(key|auth|pass|pat|dsn|cookie|session)($|_)|._pwd$`)
	// switches are what a variable such as USE_AUTH holds.
	switches = regexp.MustCompile(`(?i)^(true|false|none|auto|\d{1,5})$`)
)

// A Masker replaces secret values in text. The zero value changes nothing.
type Masker struct{ replacer *strings.Replacer }

// NewMasker masks, among the variables of environ, those that look secret,
// those named in passed, and the password of any URL.
func NewMasker(environ, passed []string) Masker {
	type secret struct{ value, name string }
	var list []secret
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		looksSecret := secretName.MatchString(name)
		add := func(value string, shortest int) {
			if len(value) >= shortest && !switches.MatchString(value) {
				list = append(list, secret{value, name})
			}
		}
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			add(password, shortestSecret)
		}
		switch {
		case looksSecret:
			add(value, shortestSecret)
		case slices.Contains(passed, name):
			add(value, shortestPassed)
		default:
			continue
		}
		// A tool indents each line of a key that a test prints.
		for line := range strings.Lines(value) {
			add(strings.TrimSpace(line), shortestPassed)
		}
	}
	// Longest first, so that a value is not left half masked by another that it begins with.
	slices.SortStableFunc(list, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
	var pairs []string
	for _, s := range list {
		pairs = append(pairs, s.value, "[$"+s.name+"]")
	}
	return Masker{strings.NewReplacer(pairs...)}
}

// Mask returns text with each secret replaced by its variable's name.
func (m Masker) Mask(text string) string {
	if m.replacer == nil {
		return text
	}
	return m.replacer.Replace(text)
}
