package golang

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/plugins"
	"repro/plugins/golang/sites"
)

// A binary is one package's compiled tests.
type binary struct {
	pkg
	Path     string
	Module   string
	Env      []string
	Declared []string // the tests that its build constraints let in
	Deadline bool     // its tests may ask for their deadline
}

// A template is what a build leaves for Launch.
type template struct {
	Layout   plugins.Layout
	Source   string
	GoBin    string
	Race     bool // as read back from a binary
	Binaries []binary
}

// A task is one go command that the build has yet to run.
type task struct {
	Do       string
	Module   int
	Binaries []binary
	Log      string // for doRecheck, what the compiler said of the code with sites
}

const (
	doLocate  = "locate"
	doList    = "list"
	doCompile = "compile"
	doInspect = "inspect"
	// For a build with pause sites.
	doLink    = "link"
	doCollect = "collect"
	doWrite   = "write"
	doRecheck = "recheck" // compiles without them, to learn whose fault a failure is
)

// building is the state of the build stage. Its first task is the one that is running.
type building struct {
	Tasks    []task
	Folders  int
	Template template
	Failures []plugins.BuildFailure
	Excluded []string // the units whose build constraints let no test in
	Delay    delaying `json:",omitzero"`

	turn plugins.Turn
	sel  selection
}

func build(turn plugins.Turn, sel selection) (plugins.Step, error) {
	b, err := plugins.Unpack[building](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	b.turn, b.sel = turn, sel
	if turn.Last == nil {
		b.Template = template{Layout: turn.Layout, Source: turn.Source}
		b.Tasks = []task{{Do: doLocate}}
		for i := range sel.Modules {
			b.Tasks = append(b.Tasks, task{Do: doList, Module: i})
		}
		if turn.Delay {
			b.Delay = delaying{Linked: map[int][]sites.Package{}, Unlisted: map[int]string{}}
			for i := range sel.Modules {
				b.Tasks = append(b.Tasks, task{Do: doLink, Module: i})
			}
			b.Tasks = append(b.Tasks, task{Do: doCollect}, task{Do: doWrite})
		}
	} else if fault := b.take(*turn.Last); fault != "" {
		return plugins.Step{Fault: fault}, nil
	}
	if len(b.Tasks) > 0 {
		return plugins.Step{Run: b.command(b.Tasks[0]), State: plugins.Pack(b)}, nil
	}
	slices.SortFunc(b.Template.Binaries, func(x, y binary) int { return strings.Compare(x.Dir, y.Dir) })
	built := plugins.Built{Template: plugins.Pack(b.Template), Failures: b.Failures, Rebuilds: true}
	if turn.Delay {
		built.Sites = b.delayPath(sitesFile)
	}
	if len(b.Excluded) > 0 {
		built.LeftOut = []string{"build constraints exclude the tests of " + strings.Join(b.Excluded, ", ") + "; --build-arg -tags=NAME sets a tag"}
	}
	return plugins.Step{Built: built}, nil
}

func (b *building) command(t task) *plugins.Command {
	m, layout := b.sel.Modules[t.Module], b.turn.Layout
	env := offline(layout)
	if layout.Cache != "" {
		env = append(env, "GOCACHE="+path.Join(layout.Cache, "go"))
	}
	flags := joinValues(b.turn.BuildArgs)
	if b.turn.Race {
		flags = append(flags, "-race")
	}
	if b.turn.Delay {
		flags = withoutCover(flags)
		if given := strings.Fields(b.Delay.GOFLAGS); len(withoutCover(given)) < len(given) {
			// An empty variable would give way to go's own file of settings.
			env = append(env, "GOFLAGS="+strings.Join(append(withoutCover(given), "-cover=false"), " "))
		}
		if t.Do == doCompile {
			flags = append(flags, "-overlay="+b.overlayPath(t.Module))
		}
	}
	var args []string
	switch t.Do {
	case doCollect:
		return b.collect()
	case doWrite:
		return &plugins.Command{Write: b.Delay.files}
	case doLocate:
		if layout.Deps != "" { // in a worker no toolchain is switched, and the module may not be there
			m.Dir = "."
		}
		args = []string{"env", "GOROOT", "GOFLAGS"}
	case doInspect:
		args = []string{"version", "-m", t.Binaries[0].Path}
	case doList, doLink:
		args = []string{"list", "-e", "-json=Dir,ImportPath,TestGoFiles,XTestGoFiles,Error"}
		if t.Do == doLink {
			args = []string{"list", "-e", "-deps", "-test", "-json=" + linkedFields}
		}
		args = append(args, flags...)
		for _, p := range m.Packages {
			args = append(args, pattern(m, p))
		}
	case doCompile, doRecheck:
		// Like `go test` itself, link without debug information. A vet warning is not a test result.
		args = []string{"test", "-c", "-vet=off", "-o", path.Dir(t.Binaries[0].Path) + "/"}
		if len(t.Binaries) == 1 {
			args[len(args)-1] = t.Binaries[0].Path
		}
		if !strings.Contains(b.turn.Toolchain.Settings["GOFLAGS"], "-ldflags") {
			args = append(args, "-ldflags=-s -w")
		}
		args = append(args, flags...)
		for _, bin := range t.Binaries {
			args = append(args, pattern(m, bin.pkg))
		}
	}
	return goCommand("go", layout, m, env, args...)
}

func pattern(m module, p pkg) string {
	if m.Dir == "." {
		return "./" + p.Dir
	}
	return "." + strings.TrimPrefix(p.Dir, m.Dir)
}

// take records the result of the running task, and returns a fault if there is one.
func (b *building) take(r plugins.Result) (fault string) {
	t := b.Tasks[0]
	b.Tasks = b.Tasks[1:]
	if r.Failed() {
		if t.Do == doCollect || t.Do == doWrite {
			return "the pause sites could not be placed: " + r.StartErr
		}
		if fault := faultIn(r, b.turn); fault != "" {
			return fault
		}
	}
	switch {
	case t.Do == doLocate:
		if !r.Failed() { // else the next command fails alike, and says for which packages
			goroot, flags, _ := strings.Cut(string(r.Stdout), "\n")
			b.Template.GoBin, b.Delay.GOFLAGS = path.Join(strings.TrimSpace(goroot), "bin"), flags
		}
		if b.turn.Delay {
			return b.ownOverlay()
		}
	case t.Do == doLink && r.Failed(): // the compiler will most likely fail alike
		b.Delay.Unlisted[t.Module] = string(r.Log)
	case t.Do == doLink:
		b.Delay.Linked[t.Module] = ownPackages(b.turn.Layout.Root, r.Stdout)
	case t.Do == doCollect:
		b.Delay.files = b.instrument(r.Files)
	case t.Do == doWrite:
	case t.Do == doRecheck && !r.Failed():
		return fmt.Sprintf("%s compiles, but not with pause sites\n%s\nThe fault is repro's. Set delay to off", t.Binaries[0].Unit, strings.TrimSpace(t.Log))
	case t.Do == doInspect:
		b.Template.Race = bytes.Contains(r.Stdout, []byte("-race=true"))
	case t.Do == doList && r.Failed():
		for _, p := range b.sel.Modules[t.Module].Packages {
			b.fail(p, string(r.Log))
		}
	case t.Do == doList:
		b.plan(t.Module, r.Stdout)
	case !r.Failed() && b.Delay.Unlisted[t.Module] != "":
		return "go could not list the packages that need pause sites\n" + strings.TrimSpace(b.Delay.Unlisted[t.Module])
	case !r.Failed():
		if len(b.Template.Binaries) == 0 && (b.turn.Race || slices.Contains(b.turn.BuildArgs, "-race")) {
			b.Tasks = append(b.Tasks, task{Do: doInspect, Module: t.Module, Binaries: t.Binaries})
		}
		b.Template.Binaries = append(b.Template.Binaries, t.Binaries...)
	case len(t.Binaries) == 1 && b.turn.Delay && t.Do == doCompile:
		b.Tasks = append(b.Tasks, task{Do: doRecheck, Module: t.Module, Binaries: t.Binaries, Log: string(r.Log)})
	case len(t.Binaries) == 1:
		b.fail(t.Binaries[0].pkg, string(r.Log))
	default: // find out which of them it was
		for _, bin := range t.Binaries {
			b.Tasks = append(b.Tasks, task{Do: doCompile, Module: t.Module, Binaries: []binary{bin}})
		}
	}
	return ""
}

func (b *building) fail(p pkg, log string) {
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(log), "\n"), func(line string) bool { return strings.HasPrefix(line, "# ") })
	failure := plugins.BuildFailure{Unit: p.Unit, Test: p.Unit, Message: strings.Join(lines, "\n")}
	if len(p.Tests) == 1 {
		failure.Test = qualify(p.Unit, p.Tests...)[0]
	}
	b.Failures = append(b.Failures, failure)
}

type listed struct {
	Dir, ImportPath               string
	TestGoFiles, XTestGoFiles     []string
	Error                         *struct{ Err string }
	GoFiles, CgoFiles, EmbedFiles []string
	Module                        *listedModule
}

type listedModule struct {
	Dir, Version string
	Main         bool
	Replace      *listedModule
}

func decodeList(listing []byte) (list []listed) {
	for dec := json.NewDecoder(bytes.NewReader(listing)); ; {
		var l listed
		if dec.Decode(&l) != nil {
			return list
		}
		list = append(list, l)
	}
}

// plan adds the tasks that compile what `go list` found. One command compiles
// many packages at once, provided that their binaries' names differ.
func (b *building) plan(moduleIndex int, listing []byte) {
	m := b.sel.Modules[moduleIndex]
	found := map[string]listed{}
	for _, l := range decodeList(listing) {
		found[l.Dir] = l
	}
	var batches []task
	uses := map[string]int{}
	for _, p := range m.Packages {
		l, ok := found[path.Join(b.turn.Layout.Root, p.Dir)]
		files := slices.Concat(l.TestGoFiles, l.XTestGoFiles)
		if ok && len(files) == 0 && (l.Error == nil || strings.Contains(l.Error.Err, "build constraints exclude all")) {
			b.Excluded = append(b.Excluded, p.Unit)
			continue
		}
		// Any other trouble is for the compiler to report.
		name := lastName(l.ImportPath) + ".test"
		n := uses[name]
		if uses[name]++; n == len(batches) {
			batches = append(batches, task{Do: doCompile, Module: moduleIndex})
		}
		bin := binary{pkg: p, Module: m.Path, Env: m.env(), Path: path.Join(b.turn.Layout.Out, strconv.Itoa(b.Folders+n), name)}
		bin.Declared = declared(path.Join(b.turn.Source, p.Dir), files, "")
		bin.Deadline = slices.ContainsFunc(files, func(name string) bool {
			text, err := os.ReadFile(path.Join(b.turn.Source, p.Dir, name))
			return err != nil || bytes.Contains(text, []byte(".Deadline(")) // a generated file is not there to read
		})
		batches[n].Binaries = append(batches[n].Binaries, bin)
	}
	b.Folders += len(batches)
	b.Tasks = append(b.Tasks, batches...)
}
