package cargo

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"repro/plugins"
)

// A binary is one test executable, and how cargo would start it.
type binary struct {
	File    string // the root of its crate, relative to the repository
	Unit    string // File, unless two targets share that
	Path    string
	Dir     string
	Env     []string
	Preload string // the LD_PRELOAD that it would have
	Tests   []string
}

// listedTests reads the output of libtest's --list.
func listedTests(list string) (names []string) {
	for line := range strings.SplitSeq(list, "\n") {
		if name, kind, _ := strings.CutLast(line, ": "); name != "" && (kind == "test" || kind == "benchmark") {
			names = append(names, name)
		}
	}
	return names
}

//go:embed record.sh
var recordScript string

// record makes run a command by which cargo starts record.sh in place of each test executable.
func (b *building) record(run *plugins.Command, args ...string) {
	args = append(args, "--quiet", "--config", fmt.Sprintf(`target."cfg(all())".runner=["sh", %s]`, plugins.Pack(b.out("record.sh"))))
	if !b.picksTargets() {
		args = append(args, "--tests") // all but doctests
	}
	run.Argv = shell(`rm -rf "${1%/*}"/record.?????? && env -0 >"$1" && shift && exec "$@" -- --list`, append([]string{b.out("env")}, b.cargoTest(args...)...)...)
	run.Write = map[string]string{b.out("record.sh"): recordScript}
	run.Collect = []string{plugins.Literal(b.out("env")), plugins.Literal(b.out("record.")) + "*/*"}
}

func (b *building) picksTargets() bool {
	return slices.ContainsFunc(b.buildArgs(), picksTargets().MatchString)
}

// recordsAtOnce reports whether one start of cargo can both compile and record. It would leave out examples
// unless targets are picked, and only a rebuild need not say which of the two failed.
func (b *building) recordsAtOnce() bool {
	return len(b.turn.Edited) > 0 && !b.sel.Install && b.picksTargets()
}

// takeRecords reads the files of record.sh.
func (b *building) takeRecords(r plugins.Result) (fault string) {
	records := map[string]string{} // executable to the folder of its record
	for file, data := range r.Files {
		if path.Base(file) == "place" {
			records[fields(data)[0]] = path.Dir(file)
		}
	}
	if r.Failed() && len(b.Compiled.Roots) > 0 || len(records) < len(b.Compiled.Roots) {
		return strings.TrimSpace("cargo did not show how it starts the tests\n"+complaint(string(r.Log))) +
			"\nIf its configuration sets a runner, use `repro run --check -- cargo test`"
	}
	inherited, own := fields(r.Files[b.out("env")]), b.env()
	for executable, dir := range records {
		read := func(name string) []byte { return r.Files[path.Join(dir, name)] }
		bin := binary{File: b.relative(cmp.Or(b.Compiled.Roots[executable], executable)), Path: executable, Dir: fields(read("place"))[1], Env: slices.Clone(own)}
		if _, libtest := r.Files[path.Join(dir, "list")]; libtest && len(read("unlock")) == 0 {
			b.fail(bin.File, "its tests cannot be listed: "+strings.TrimSpace(string(read("list"))))
			continue
		}
		bin.Tests = listedTests(string(read("list")))
		for _, pair := range fields(read("env")) {
			switch name, value, _ := strings.Cut(pair, "="); {
			case name == "LD_PRELOAD":
				bin.Preload = value
			case !slices.Contains(inherited, pair) && !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name):
				bin.Env = append(bin.Env, pair)
			}
		}
		if bin.Env = append(bin.Env, "RUSTC_BOOTSTRAP="+string(read("unlock"))); len(bin.Tests) > 0 {
			b.Template.Binaries = append(b.Template.Binaries, bin)
		}
	}
	nameUnits(b.Template.Binaries)
	return ""
}

// nameUnits sorts the binaries, and gives each a unit of its own.
func nameUnits(binaries []binary) {
	slices.SortFunc(binaries, func(x, y binary) int { return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Path, y.Path)) })
	for i, bin := range binaries {
		if binaries[i].Unit = bin.File; i > 0 && binaries[i-1].File == bin.File {
			name, _, _ := strings.Cut(path.Base(bin.Path), "-")
			binaries[i].Unit += " (" + name + ")"
		}
	}
}

// fields splits text in which a zero byte ends each field.
func fields(data []byte) []string {
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}
