// Command repro-driver-cargo is repro's driver for Rust. repro finds it on PATH, or beside itself.
package main

import (
	"repro/plugins"
	"repro/plugins/cargo"
)

func main() { plugins.Serve(cargo.Driver{}) }
