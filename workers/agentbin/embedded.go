//go:build embedagent

package agentbin

import "embed"

//go:embed bin/agent-amd64 bin/agent-arm64
var embedded embed.FS
