//go:build race

package pause

import "runtime"

// The detector would take a site's atomics for the program's own synchronisation, and miss races.
func hide()   { runtime.RaceDisable() }
func reveal() { runtime.RaceEnable() }
