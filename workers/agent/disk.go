package agent

import (
	"regexp"
	"slices"

	"golang.org/x/sys/unix"
)

func freeDisk(dir string) int64 {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return 1 << 62 // unknown is not full
	}
	return int64(fs.Bavail * uint64(fs.Bsize))
}

var noSpace = regexp.MustCompile(`[Nn]o space left on device`)

// diskFilled judges a failed command by the bytes that are free at its end. One that cleans up leaves the
// disk as it found it, so its own word counts too, unless the disk had plenty of room all along.
func diskFilled(free int64, readings []reading, log []byte) bool {
	const full, tight = 1 << 20, 1 << 30
	wasTight := free < tight || slices.ContainsFunc(readings, func(r reading) bool { return r.free < max(tight, free/2) })
	return free < full || wasTight && noSpace.Match(log)
}
