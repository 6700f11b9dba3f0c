package jvm

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/plugins"
)

// collectable is a little under what a worker sends back for one command.
const collectable = 60 << 20

// TooManyClasses is for Built.LeftOut, when CollectClasses finds no room.
const TooManyClasses = "the check for undiscovered tests, as the test classes are too large to read from a worker; `repro audit` makes it"

// WeighClasses is the command whose result CollectClasses takes.
func WeighClasses(layout plugins.Layout, forks []Fork) *plugins.Command {
	var dirs []string
	for _, f := range forks {
		dirs = plugins.Set(dirs, f.folders())
	}
	return weigh(layout, dirs)
}

// weigh prints the bytes of each jar, and of the class files in each folder.
func weigh(layout plugins.Layout, entries []string) *plugins.Command {
	const script = `for entry; do
echo $(if [ -f "$entry" ]; then cat "$entry"; else find "$entry" -name '*.class' -exec cat {} + 2>/dev/null; fi | wc -c) "$entry"
done`
	return &plugins.Command{Argv: append([]string{"sh", "-c", script, "sh"}, entries...), Dir: layout.Root}
}

func sizesIn(weighed plugins.Result) map[string]int {
	sizes := map[string]int{}
	for line := range strings.SplitSeq(string(weighed.Stdout), "\n") {
		size, entry, _ := strings.Cut(line, " ")
		sizes[entry], _ = strconv.Atoi(size)
	}
	return sizes
}

// CollectClasses is the command whose Result.Files are for Declare. It takes the forks' TestDirs, and
// those of their other folders for which there is room. It is nil if there is none for the TestDirs.
func CollectClasses(layout plugins.Layout, forks []Fork, weighed plugins.Result) *plugins.Command {
	var taken Fork
	sizes, room := sizesIn(weighed), collectable
	take := func(dirs []string) (all bool) {
		for _, dir := range dirs {
			if slices.Contains(taken.TestDirs, dir) {
				continue
			}
			if sizes[dir] > room {
				return false
			}
			room, taken.TestDirs = room-sizes[dir], append(taken.TestDirs, dir)
		}
		return true
	}
	for _, f := range forks {
		if !take(f.TestDirs) {
			return nil
		}
	}
	for _, f := range forks {
		take(f.folders())
	}
	return &plugins.Command{Dir: layout.Root, Collect: taken.classPatterns()}
}

func (f Fork) folders() []string {
	return slices.DeleteFunc(plugins.Set(f.TestDirs, f.ClassPath), func(entry string) bool { return path.Ext(entry) == ".jar" })
}

func (f Fork) classPatterns() (patterns []string) {
	for _, dir := range f.folders() {
		patterns = append(patterns, plugins.Literal(dir)+"/**/*.class", plugins.Literal(dir)+"/junit-platform.properties")
	}
	return patterns
}
