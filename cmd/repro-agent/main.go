// Command repro-agent is the program that repro puts into each worker. It is
// embedded in repro and is not run by hand.
package main

import (
	"fmt"
	"os"

	"repro/workers/agent"
)

func main() {
	agent.Main()
	fmt.Fprintln(os.Stderr, "repro-agent is started by repro")
	os.Exit(2)
}
