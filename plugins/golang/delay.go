package golang

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/plugins"
	"repro/plugins/golang/sites"
)

// delaying is the part of a build's state that only one with pause sites has.
type delaying struct {
	GOFLAGS string // the worker's
	// Linked holds, for each module, the project's packages that its tests link.
	Linked map[int][]sites.Package
	// Unlisted says why go could not list them.
	Unlisted map[int]string

	files map[string]string // for the next command to write
}

func (b *building) delayPath(parts ...string) string {
	return path.Join(b.turn.Layout.Out, "delay", path.Join(parts...))
}

func (b *building) overlayPath(moduleIndex int) string {
	return b.delayPath(strconv.Itoa(moduleIndex) + ".json")
}

func flagName(arg string) string {
	if !strings.HasPrefix(arg, "-") {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return strings.TrimPrefix(name, "test.")
}

// withoutCover drops the flags of coverage, under which go ignores an overlay.
func withoutCover(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch flagName(args[i]) {
		case "cover":
		case "covermode", "coverpkg", "coverprofile":
			if !strings.Contains(args[i], "=") {
				i++
			}
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
}

func (b *building) ownOverlay() (fault string) {
	if slices.ContainsFunc(slices.Concat(joinValues(b.turn.BuildArgs), strings.Fields(b.Delay.GOFLAGS)), func(arg string) bool { return flagName(arg) == "overlay" }) {
		return "delay builds with an -overlay of its own, and go takes only one\nTake -overlay out of --build-arg and GOFLAGS, or set delay to off"
	}
	return ""
}

const linkedFields = "Dir,ImportPath,Module,GoFiles,CgoFiles,EmbedFiles"

// ownPackages picks the project's packages from `go list -deps -test`. The variants of each are one.
func ownPackages(root string, listing []byte) (packages []sites.Package) {
	embedded := map[string]bool{}
	for _, l := range decodeList(listing) {
		for _, name := range l.EmbedFiles {
			embedded[path.Join(l.Dir, name)] = true
		}
		dir, inside := strings.CutPrefix(l.Dir+"/", root+"/")
		m := l.Module
		// A vendored module has no folder of its own, and a downloaded one has a version.
		if !inside || m == nil || m.Dir == "" || cmp.Or(m.Replace, m).Version != "" || !m.Main && strings.Contains("/"+dir, "/vendor/") {
			continue
		}
		// The test's main package is a file of the build cache.
		if files := slices.DeleteFunc(slices.Concat(l.GoFiles, l.CgoFiles), path.IsAbs); len(files) > 0 {
			importPath, _, _ := strings.Cut(l.ImportPath, " ")
			packages = append(packages, sites.Package{Path: importPath, Dir: path.Clean(dir), Files: files, Kept: l.CgoFiles})
		}
	}
	for i, p := range packages {
		for _, name := range p.Files {
			if embedded[path.Join(root, p.Dir, name)] {
				packages[i].Kept = append(packages[i].Kept, name)
			}
		}
	}
	return merged(packages)
}

// merged joins the lists of each package, and puts a package before its external tests.
func merged(lists ...[]sites.Package) (packages []sites.Package) {
	all := map[string]sites.Package{}
	for _, p := range slices.Concat(lists...) {
		key := p.Dir + "\x00" + p.Path
		p.Files, p.Kept = plugins.Set(p.Files, all[key].Files), plugins.Set(p.Kept, all[key].Kept)
		all[key] = p
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		packages = append(packages, all[key])
	}
	return packages
}

func (d delaying) packages() []sites.Package { return merged(slices.Collect(maps.Values(d.Linked))...) }

// collect asks for the sources as the worker has them, with those that setup commands generated.
func (b *building) collect() *plugins.Command {
	c := &plugins.Command{}
	for _, p := range b.Delay.packages() {
		for _, name := range p.Files {
			c.Collect = append(c.Collect, plugins.Literal(path.Join(b.turn.Layout.Root, p.Dir, name)))
		}
	}
	return c
}

// instrument returns the files of a build with sites: their list, the runtime,
// and for each module an overlay and its copies, which import the runtime from that module.
func (b *building) instrument(collected map[string][]byte) map[string]string {
	root, sources := b.turn.Layout.Root, map[string][]byte{}
	for name, data := range collected {
		sources[strings.TrimPrefix(name, root+"/")] = data
	}
	program := sites.Place(b.Delay.packages(), sources, b.turn.Toolchain.Settings["GOROOT"])
	files := map[string]string{b.delayPath(sitesFile): string(plugins.Pack(program.Sites))}
	for i, m := range b.sel.Modules {
		replace := map[string]string{}
		show := func(name, text string) {
			// Out may lie within a module, where no pattern must take these for packages.
			copied := b.delayPath("_"+strconv.Itoa(i), name)
			replace[path.Join(root, name)], files[copied] = copied, text
		}
		for name, text := range program.Runtime(plugins.VisitsFile) {
			show(path.Join(m.Dir, sites.Folder, name), text)
		}
		linked := map[string]bool{}
		for _, p := range b.Delay.Linked[i] {
			linked[p.Dir] = true
		}
		for _, f := range program.Files {
			if linked[path.Dir(f.Name)] {
				show(f.Name, f.Text(m.Path))
			}
		}
		files[b.overlayPath(i)] = string(plugins.Pack(map[string]any{"Replace": replace}))
	}
	return files
}

const sitesFile = "sites.json"
