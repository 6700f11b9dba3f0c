// Package pause is the runtime of delay. Its source is compiled into the user's
// tests, under their go line, so it keeps to the language of Go 1.0.
//
// It starts no goroutine, prints nothing and allocates nothing at a site.
package pause
