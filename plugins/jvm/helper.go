package jvm

import (
	"crypto/sha256"
	"fmt"
	"path"

	"repro/plugins"
)

// Helper names an entry for Keeping, after the toolchain and all else that decides its contents.
func Helper(turn plugins.Turn, madeOf ...any) string {
	return path.Join(turn.Helpers, fmt.Sprintf("%.12x", sha256.Sum256(plugins.Pack(append(madeOf, turn.Toolchain.Version)))))
}

// Keeping defines the shell function `kept ENTRY DIR COMMAND...`, for a command whose only effect is to fill a folder.
// Where an earlier one's work is in the entry, that is copied instead. An entry that cannot be used only costs time.
const Keeping = `kept() {
  kept=$1 into=$2
  shift 2
  [ -d "$kept" ] && mkdir -p "$into" && cp -Rp "$kept/." "$into" && return
  "$@" || return
  mkdir -p "${kept%/*}" && aside=$(mktemp -d "$kept.XXXXXX") || return 0
  cp -Rp "$into" "$aside/new" && [ ! -e "$kept" ] && mv "$aside/new" "$kept"
  rm -rf "$aside"
}
`
