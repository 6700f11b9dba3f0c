package pytest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// options say which tests one run of pytest is after. Paths start at the repository's root.
type options struct {
	Rules               rules
	Paths               []string // folders, files and node ids; "." for all
	Keyword, Marks      string   // -k and -m
	Ignored, Deselected []string
}

// expectedOptions works out the options of a run that was not watched, from the settings and its arguments.
func expectedOptions(x *index, project string, args []string) options {
	c := x.config(project)
	o := options{Rules: rules{Files: c.files, Classes: c.classes, Functions: c.functions, NotEntered: c.norecursedirs}}
	words := slices.Concat(shellWords(c.addopts), args)
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		if m := shortFlag().FindStringSubmatch(words[i]); m != nil {
			flag, value, joined = "-"+m[1], m[2], m[2] != ""
		}
		if !joined && i+1 < len(words) && isValue(flag, words[i+1]) {
			i++
			value = words[i]
		}
		switch flag {
		case "-k":
			o.Keyword = value
		case "-m":
			o.Marks = value
		case "--ignore", "--ignore-glob":
			o.Ignored = append(o.Ignored, path.Join(project, value))
		case "--deselect":
			o.Deselected = append(o.Deselected, path.Join(c.home, value))
		case "-o", "--override-ini":
			o.Rules.override(value)
		default:
			// After a flag that repro does not know, a name may be its value, such as a report's.
			name := path.Join(x.root, project, fileOf(flag))
			mayBeValue := i > 0 && strings.HasPrefix(words[i-1], "--") && !strings.Contains(words[i-1], "=")
			if _, err := os.Stat(name); err == nil && flag != "" && (!mayBeValue || hasPython(name)) {
				o.Paths = append(o.Paths, path.Join(project, words[i]))
			}
		}
	}
	if len(o.Paths) == 0 {
		o.Paths = x.testpaths(project)
	}
	return o
}

var (
	shortFlag  = lazy.MustCompile(`^-[qvxsl]*([kmo])=?(.*)`)
	takeValues = []string{"-k", "-m", "-o", "-p", "-c", "--ignore", "--ignore-glob", "--deselect", "--override-ini", "--cov", "--cov-config", "--rootdir", "--confcutdir", "--basetemp"}
	inQuotes   = lazy.MustCompile(`"[^"]*"|'[^']*'`)
)

// isValue allows for --cov, which may stand alone.
func isValue(flag, next string) bool {
	return slices.Contains(takeValues, flag) && !strings.HasPrefix(next, "-")
}

func hasPython(name string) (found bool) {
	_ = filepath.WalkDir(name, func(file string, _ fs.DirEntry, _ error) error {
		if found = path.Ext(file) == ".py"; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// shellWords splits addopts. In a TOML list, each entry is a word already.
func shellWords(lines []string) (words []string) {
	for _, line := range lines {
		if len(words) > 0 && isValue(words[len(words)-1], line) && !inQuotes().MatchString(line) {
			words = append(words, line)
			continue
		}
		if len(lines) > 1 && shortFlag().MatchString(line) && !inQuotes().MatchString(line) && !strings.Contains(line, " -") {
			words = append(words, plugins.SplitFlags(line)...)
			continue
		}
		words = append(words, plugins.Words(line)...)
	}
	return words
}

func (r *rules) override(setting string) {
	key, value, _ := strings.Cut(setting, "=")
	fields := map[string]*[]string{"python_files": &r.Files, "python_classes": &r.Classes, "python_functions": &r.Functions, "norecursedirs": &r.NotEntered}
	if field := fields[key]; field != nil && value != "" {
		*field = strings.Fields(value)
	}
}

// leavesOut says why pytest, so started, does not look at a file.
func (o options) leavesOut(file string, found listing) (plugins.Reason, bool) {
	start := ""
	for _, part := range o.Paths {
		if part = fileOf(part); holds(part, file) && len(part) > len(start) {
			start = part
		}
	}
	switch {
	case start == "":
		return outsidePaths, true
	case start == file:
		return plugins.Reason{}, false
	case ignores(o.Ignored, file):
		return plugins.OnPurpose("--ignore", "--ignore or --ignore-glob names the file"), true
	}
	for dir := path.Dir(file); dir != start && dir != "."; dir = path.Dir(dir) {
		if !slices.ContainsFunc(o.Rules.NotEntered, func(pattern string) bool {
			return fnmatch(pattern, path.Base(dir)) || strings.Contains(pattern, "/") && fnmatch("*/"+path.Clean(pattern), "/"+dir)
		}) {
			continue
		}
		// Nobody chose the default, and among tests a folder named build or dist holds tests.
		if slices.Equal(o.Rules.NotEntered, notEntered) && inTests().MatchString(path.Dir(dir)) && !ignores(found.Ignored, file) {
			return plugins.Reason{
				Name: "norecursedirs", Detail: "by default pytest does not enter a folder named " + path.Base(dir),
				Mend: "Rename the folder, or set norecursedirs without it.",
			}, true
		}
		return plugins.OnPurpose("norecursedirs", "norecursedirs names the folder"), true
	}
	return plugins.Reason{}, false
}

var outsidePaths = plugins.OnPurpose("paths", "the command's paths, or testpaths, lead elsewhere")

// filtersOut says why a test would not be selected, were it collected.
func (o options) filtersOut(test string, marks []string) (plugins.Reason, bool) {
	switch {
	case !slices.ContainsFunc(o.Paths, func(part string) bool { return holds(withoutParameters(part), test) }):
		return outsidePaths, true
	case slices.ContainsFunc(o.Deselected, func(prefix string) bool { return strings.HasPrefix(test, prefix) }):
		return plugins.OnPurpose("--deselect", "--deselect names the test"), true
	case o.Marks != "" && !evaluate(o.Marks, func(word string, _ bool) bool { return slices.Contains(marks, word) }),
		o.Keyword != "" && !evaluate(o.Keyword, func(word string, _ bool) bool { return hasKeyword(append([]string{test}, marks...), word) }):
		return o.filtered(), true
	}
	return plugins.Reason{}, false
}

func hasKeyword(names []string, word string) bool {
	word = strings.ToLower(word)
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), word) })
}

// filtered is the reason of a test that -k or -m leaves out. It has no Name if there is neither.
func (o options) filtered() plugins.Reason {
	var flags []string
	if o.Keyword != "" {
		flags = append(flags, "-k "+o.Keyword)
	}
	if o.Marks != "" {
		flags = append(flags, "-m "+o.Marks)
	}
	return plugins.OnPurpose(strings.Join(flags, " "), "the filter does not select the test")
}

func ignores(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return holds(pattern, file) || fnmatch(pattern, file) || fnmatch(pattern+"/*", file)
	})
}

// fnmatch is Python's, in which * also matches a slash.
func fnmatch(pattern, name string) bool {
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "[!", "[^"), "/", "\x00")
	ok, _ := path.Match(pattern, strings.ReplaceAll(name, "/", "\x00"))
	return ok
}
