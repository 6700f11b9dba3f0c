package node

import (
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"repro/lazy"
	"repro/plugins"
)

// A Failure is one in a log, with its paths as the runner printed them.
type Failure struct {
	// File is empty if the log does not name it.
	File string
	// Titles are joined by " > " or " › " or, if Spaced, by spaces alone. A whole file has none.
	Titles string
	Spaced bool
	// Tries follows Titles in the log. It is the runner's remark on retries, unless the title itself ends so.
	Tries string
	// Unhandled marks an error that came from File and belongs to no test.
	Unhandled bool
	// Folder is where the runner started on the CI machine, and Project its label for the file's project.
	Folder, Project string
	Kind, Message   string
	Partial         bool
	Frames          []Frame // innermost first
	Seed            int64
}

// A Frame is one call of a printed stack.
type Frame struct{ Function, File string }

const (
	// receiptName is the length, in UTF-16, at which js/receipts.cjs cuts a name.
	receiptName = 800
)

// A triager relates a log's failures to the repository.
type triager struct {
	*search
	titles map[string][]string // by file
	byBase map[string][]string // the source files, by the last part of their path
}

func (d Driver) triage(turn plugins.Turn) (step plugins.Step) {
	r := newRepository(plugins.Query{Root: turn.Source, Files: turn.Log.Files})
	t := triager{search: &search{repository: r, runner: d.Name, suites: r.suites(d.Name)}, titles: map[string][]string{}, byBase: map[string][]string{}}
	for _, file := range r.files {
		if sourceFile().MatchString(file) {
			t.byBase[path.Base(file)] = append(t.byBase[path.Base(file)], file)
		}
	}
	seen := map[string]bool{}
	for _, f := range d.Failures(turn.Log) {
		if !plugins.Plausible(f.File + f.Titles) {
			continue
		}
		f.File, f.Folder = slashed(f.File), slashed(f.Folder)
		file, ok := t.fileOf(f)
		if !ok {
			continue
		}
		if whole := f.Titles + f.Tries; f.Tries != "" && (spells(t.titlesOf(file), whole) || t.declares(file, whole) && !t.declares(file, f.Titles)) {
			f.Titles = whole
		}
		name := t.nameOf(f, file)
		s := plugins.Sighting{Test: name, Status: plugins.Failed, Kind: f.Kind, Target: []string{name}, Dir: ".", Seed: f.Seed}
		if owner, _ := t.suiteOf(file); f.Unhandled {
			s.Test = d.unit(owner.Dir)
		}
		if plugins.Plausible(name) && !seen[s.Test] {
			root := t.rootOf(f, file)
			s.Function = parseContext{Root: root}.function(t.stackOf(f, file, root))
			s.Message, s.Partial = messageOf(f, root)
			seen[s.Test], step.Sightings = true, append(step.Sightings, s)
		}
	}
	return step
}

// fileOf finds a failure's file. If several packages have it, and nothing tells which is meant, there is none.
func (t triager) fileOf(f Failure) (string, bool) {
	var files []string
	if f.File != "" {
		files = t.spelledAs(f.File)
	}
	for _, frame := range slices.Backward(f.Frames) {
		if f.File == "" && len(files) == 0 {
			files = slices.DeleteFunc(t.spelledAs(slashed(frame.File)), func(file string) bool { return !isTestFile(file) || !t.declares(file, f.Titles) })
		}
	}
	if f.File == "" && len(files) == 0 {
		files = slices.DeleteFunc(slices.Clone(t.files), func(file string) bool {
			return !isTestFile(file) || !slices.Contains(t.titlesOf(file), last(t.split(file, f.Titles)))
		})
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !t.isOwn(file) })
	return plugins.Likeliest(files,
		func(file string) bool { return f.Folder != "" && file == t.ending(path.Join(f.Folder, f.File)) },
		func(file string) bool {
			pkg, _ := t.packageOf(path.Dir(file))
			return f.Project != "" && (f.Project == t.packages[pkg].Name || f.Project == path.Base(pkg))
		},
		func(file string) bool { return t.declares(file, f.Titles) },
		func(file string) bool { return file == f.File },
	)
}

func last(list []string) string { return list[len(list)-1] }

func (t triager) titlesOf(file string) []string {
	if _, ok := t.titles[file]; !ok {
		t.titles[file] = plugins.Set(titlesIn(t.read(file)))
	}
	return t.titles[file]
}

// declares reports whether a file has the last of a name's titles.
func (t triager) declares(file, name string) bool {
	return slices.ContainsFunc(t.titlesOf(file), func(title string) bool { return strings.HasSuffix(" "+name, " "+title) }) ||
		t.computes(file, name) || t.computes(file, strings.Join(t.split(file, strings.ReplaceAll(name, " › ", " ")), separator))
}

func (t triager) computes(file, name string) bool {
	return mightSpell(slices.DeleteFunc(slices.Clone(t.titlesOf(file)), func(title string) bool { return !placeholder().MatchString(title) }), name)
}

// split parts titles that were joined by spaces, by those that the file declares.
func (t triager) split(file, name string) (parts []string) {
	titles := t.titlesOf(file)
	for !slices.Contains(titles, name) {
		var groups []string // shortest first, as titles are sorted
		for _, title := range titles {
			if title != "" && strings.HasPrefix(name, title+" ") {
				groups = append(groups, title)
			}
		}
		i := slices.IndexFunc(groups, func(group string) bool {
			rest := name[len(group)+1:]
			return slices.Contains(titles, rest) || t.computes(file, rest)
		})
		if i < 0 && (len(groups) == 0 || t.computes(file, name)) {
			break
		} else if i < 0 {
			i = len(groups) - 1
		}
		parts, name = append(parts, groups[i]), name[len(groups[i])+1:]
	}
	return append(parts, name)
}

func (t triager) nameOf(f Failure, file string) string {
	if f.Titles == "" {
		return file
	}
	titles := []string{f.Titles}
	if f.Spaced {
		titles = t.split(file, f.Titles)
	}
	units := utf16.Encode([]rune(testName(file, titles)))
	return string(utf16.Decode(units[:min(len(units), receiptName)]))
}

// deepPath matches an absolute path that could lie in a checkout.
var deepPath = lazy.MustCompile(`(?:^|[\s"'(=\[]|file://)((?:/[^\s/"':()]+){3,})`)

// messageOf spells paths from the repository's root, as js/receipts.cjs does.
// If the log does not show where that was, the message is sure only up to its first path.
func messageOf(f Failure, root string) (message string, partial bool) {
	message, partial = f.Message, f.Partial
	if root != "" {
		message = strings.ReplaceAll(message, root+"/", "")
	} else if m := deepPath().FindStringSubmatchIndex(message); m != nil {
		message, partial = message[:m[2]], true
	}
	message = strings.TrimSpace(message)
	return message, partial && message != ""
}
