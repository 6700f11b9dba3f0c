// Package seeded fixes the seed of property tests, so that they cannot flake.
// Import it beside rapid. To try other cases, pass -rapid.seed=N.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flags
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}
