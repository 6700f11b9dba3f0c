// Package lazy puts off work that most commands never need. repro has hundreds of patterns,
// and compiling them all would be half of the time that it and each driver take to start.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// A Regexp returns its pattern, which it compiles when first asked.
type Regexp func() *regexp.Regexp

// MustCompile is regexp.MustCompile for a package's variable. In a test it compiles at once, so that no faulty pattern is released.
func MustCompile(pattern string) Regexp {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compile()
	}
	return compile
}
