package workers

import "embed"

// AgentSource is the code of the agent, for builds of repro that embed no compiled one.
//
//go:embed agent/*.go wire/*.go
var AgentSource embed.FS
