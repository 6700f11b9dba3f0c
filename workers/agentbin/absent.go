//go:build !embedagent

package agentbin

import "embed"

// Without make there is nothing to embed, and a file left by an older make would be stale.
var embedded embed.FS
