package cargo

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"repro/lazy"
)

// The compile cache is a copy of the target folder with only the dependencies in it. Cargo
// judges the repository's own code by file times, which say nothing across checkouts.
const (
	restoreScript = `[ ! -d "$1" ] || [ -e "$2" ] || cp -a "$1" "$2" || rm -rf "$2"`
	saveScript    = `set -e; cache=$1 target=$2; shift 2
mkdir -p "${cache%/*}"; copy=$(mktemp -d "$cache.XXXXXX"); trap 'rm -rf "$copy"' EXIT
cp -a "$target" "$copy/new"; cd "$copy/new"
find . \( "$@" \) -prune -exec rm -rf {} +
[ ! -e "$cache" ] || mv "$cache" "$copy/old"
mv "$copy/new" "$cache"`
)

func (b *building) cacheDir() string {
	return path.Join(b.turn.Layout.Cache, "cargo", fmt.Sprintf("%.8x", sha256.Sum256([]byte(b.targetDir()))))
}

// linkIncremental lends cargo a folder of the compile cache for rustc's incremental state, or takes it back.
// That state is too large for a snapshot, and rustc judges it by content.
func (b *building) linkIncremental(lend bool) []string {
	link := path.Join(b.targetDir(), "debug/incremental")
	if !lend {
		return []string{"rm", "-rf", link}
	}
	return shell(`mkdir -p "$1" "${2%/*}" && rm -rf "$2" && ln -s "$1" "$2"`, b.cacheDir()+"-incremental", link)
}

var picksOutput = lazy.MustCompile(`^(?:-r|--(?:release|profile|target|target-dir|config))(?:=|$)`)

// incrementalByDefault reports whether the build writes to the usual folder, and the project has not chosen for itself.
func (b *building) incrementalByDefault() bool {
	return !slices.ContainsFunc(b.buildArgs(), picksOutput().MatchString) && !slices.ContainsFunc([]string{manifestName, ".cargo/config.toml"}, func(name string) bool {
		text, _ := os.ReadFile(path.Join(b.turn.Source, b.turn.Project.Dir, name))
		return bytes.Contains(text, []byte("incremental"))
	})
}

// save returns the command that renews the cache. Without its fingerprints a package is always built again.
// Older releases keep those in NAME-HASH, and newer ones in build/NAME/HASH.
func (b *building) save() []string {
	args, hash := []string{b.cacheDir(), b.targetDir(), "-path", "./tmp"}, strings.Repeat("[0-9a-f]", 16)
	for _, name := range b.Compiled.Packages {
		args = append(args, "-o", "-name", name+"-"+hash, "-o", "-path", "*/build/"+name+"/"+hash)
	}
	for _, file := range b.Compiled.Files {
		args = append(args, "-o", "-path", "."+strings.TrimPrefix(file, b.targetDir()))
	}
	return shell(saveScript, args...)
}
