// Package secrets keeps the values of the host's variables out of what repro
// prints and stores.
package secrets

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"repro/lazy"
)

// Values shorter than these would match ordinary words and numbers all over a log.
const (
	shortestSecret = 4
	shortestAny    = 6
	shortestPassed = 8
)

var (
	secretName  = lazy.MustCompile(`(?i)secret|token|passw|passphrase|credential|private_?key|api_?key|access_?key|(^|_)(key|auth|pass|pat|dsn|cookie)($|_)|._pwd$`)
	urlPassword = lazy.MustCompile(`://[^:/@\s]*:([^/\s]+)@`)
	plainWord   = lazy.MustCompile(`^[A-Za-z]{1,12}$`)
	// switches are what a variable such as USE_AUTH holds.
	switches = lazy.MustCompile(`(?i)^(true|false|none|auto|\d{1,5})$`)
)

// A Masker replaces secret values in text. The zero value changes nothing.
type Masker struct{ text, names *strings.Replacer }

// NewMasker masks, among the variables of environ, those that look secret,
// those named in passed, and the password of any URL.
func NewMasker(environ, passed []string) Masker { return newMasker(environ, passed, shortestPassed) }

// ordinary matches the variables whose values say nothing private, and are all over a log.
var ordinary = lazy.MustCompile(`^(PATH|HOME|PWD|OLDPWD|SHELL|_|USER|LOGNAME|HOSTNAME|TERM|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+|REPRO_(BACKEND|FORMAT|STORE|OUT|PROFILE|DRIVER|IMAGE)|GITHUB_(WORKSPACE|SHA|JOB)|CI_PROJECT_DIR)$`)

// NewStrictMasker masks every variable but the ordinary ones.
func NewStrictMasker(environ []string) Masker {
	var names []string
	for _, pair := range environ {
		if name, _, _ := strings.Cut(pair, "="); !ordinary().MatchString(name) {
			names = append(names, name)
		}
	}
	return newMasker(environ, names, shortestAny)
}

func newMasker(environ, passed []string, shortestOfPassed int) Masker {
	type secret struct{ value, name string }
	var list []secret
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		looksSecret := secretName().MatchString(name)
		add := func(value string, shortest int) {
			if len(value) >= shortest && !switches().MatchString(value) {
				list = append(list, secret{value, name})
			}
		}
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			add(password, shortestSecret)
		}
		if m := urlPassword().FindStringSubmatch(value); m != nil { // as written, which may be encoded
			add(m[1], shortestSecret)
		}
		switch {
		case looksSecret:
			add(value, shortestSecret)
		case slices.Contains(passed, name):
			add(value, shortestOfPassed)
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
	var text, names []string
	for _, s := range list {
		if text = append(text, s.value, "[$"+s.name+"]"); !plainWord().MatchString(s.value) {
			names = append(names, s.value, "[$"+s.name+"]")
		}
	}
	return Masker{strings.NewReplacer(text...), strings.NewReplacer(names...)}
}

// Mask returns text with each secret replaced by its variable's name.
func (m Masker) Mask(text string) string { return replace(m.text, text) }

// MaskName is Mask for the name of a test. It spares plain words: a package may
// be called postgres, and so may the password of its test database.
func (m Masker) MaskName(name string) string { return replace(m.names, name) }

func replace(r *strings.Replacer, text string) string {
	if r == nil {
		return text
	}
	return r.Replace(text)
}
