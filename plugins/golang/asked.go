package golang

import (
	gobuild "go/build"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"repro/plugins"
)

// asked is what a `go test` command line selects.
type asked struct {
	flags map[string]string
	// packages is empty if the command is not known to be `go test`, and then it answers for all.
	packages          []string
	dir               string
	direct, gotestsum bool // the command is `go test`, or gotestsum
}

// switches are the flags of `go test` that take no value.
var switches = []string{
	"a", "artifacts", "asan", "benchmem", "c", "cover", "failfast", "fullpath", "json", "linkshared", "modcacherw", "msan", "n",
	"race", "short", "trimpath", "v", "work", "x",
}

func readCommand(turn plugins.Turn) asked {
	a := asked{flags: map[string]string{}, dir: turn.Subject.Dir}
	args, argv := strings.Fields(turn.Toolchain.Settings["GOFLAGS"]), turn.Subject.Argv
	// The program may follow another, such as env or timeout.
	argv = argv[max(0, slices.IndexFunc(argv, func(word string) bool { return path.Base(word) == "go" || path.Base(word) == "gotestsum" })):]
	switch {
	case turn.Subject.Launch != nil:
		args = joinValues(slices.Concat(args, turn.BuildArgs, turn.Subject.Launch.TestArgs))
	case len(argv) > 0 && path.Base(argv[0]) == "go" && slices.Contains(argv, "test"):
		at := slices.Index(argv, "test")
		args, a.direct = slices.Concat(args, argv[1:at], argv[at+1:]), true
	case len(argv) > 0 && path.Base(argv[0]) == "gotestsum":
		if a.gotestsum = true; slices.Contains(argv, "--") {
			args = append(args, argv[slices.Index(argv, "--")+1:]...)
		}
	}
	for i := 0; i < len(args) && args[i] != "-args"; i++ {
		name, value, joined := strings.Cut(strings.TrimPrefix(strings.TrimLeft(args[i], "-"), "test."), "=")
		switch {
		case !strings.HasPrefix(args[i], "-"):
			a.packages = append(a.packages, args[i])
		case !joined && !slices.Contains(switches, name) && i+1 < len(args):
			i++
			a.flags[name] = args[i]
		default:
			a.flags[name] = value
		}
	}
	if turn.Subject.Launch != nil {
		a.packages = nil
	} else if a.direct && len(a.packages) == 0 {
		a.packages = []string{"."}
	}
	a.dir = path.Join(a.dir, a.flags["C"])
	return a
}

// covers reports whether the command's patterns take in a package.
func (a asked) covers(turn plugins.Turn, m module, p pkg) bool {
	return len(a.packages) == 0 || slices.ContainsFunc(a.packages, func(typed string) bool {
		name, base := path.Join(m.Path, pattern(m, p)), typed
		if gobuild.IsLocalImport(typed) || filepath.IsAbs(typed) {
			name, base = path.Join(turn.Source, p.Dir), path.Join(turn.Source, a.dir, typed)
			if filepath.IsAbs(typed) {
				base = path.Clean(typed)
			}
		}
		prefix, open := strings.CutSuffix(base, "...")
		// A pattern does not reach into a module below its own.
		nested := open && gobuild.IsLocalImport(typed) && !plugins.Within(path.Join(turn.Source, m.Dir), path.Clean(prefix))
		return typed == "all" || typed == "work" || name == base || open && !nested && strings.HasPrefix(name+"/", prefix)
	})
}

// filter returns the flag that leaves out a top-level test, if one does.
func (a asked) filter(test string) string {
	matches := func(expression string) bool {
		ok, _ := regexp.MatchString(expression, test)
		return ok
	}
	run, skip := a.flags["run"], a.flags["skip"]
	switch {
	case run != "" && !matches(strings.Join(a.alternatives(), "|")):
		return "-run " + run
	case skip != "" && matches(skip):
		return "-skip " + skip
	}
	return ""
}

// alternatives returns what each part of -run asks of a top-level test.
func (a asked) alternatives() (tops []string) {
	depth, start, within := 0, 0, false
	for i, r := range a.flags["run"] + "|" {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth == 0 && (r == '|' || r == '/'):
			if !within {
				tops = append(tops, a.flags["run"][start:i])
			}
			start, within = i+1, r == '/'
		}
	}
	return tops
}

// includes reports whether a file's constraints hold on the host, with the command's tags.
func (a asked) includes(f sourceFile) bool {
	context := gobuild.Default
	context.BuildTags = strings.FieldsFunc(a.flags["tags"], func(r rune) bool { return r == ',' || r == ' ' })
	if _, race := a.flags["race"]; race {
		context.BuildTags = append(context.BuildTags, "race")
	}
	ok, err := context.MatchFile(f.dir, path.Base(f.name))
	return ok || err != nil
}
