package pytest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
)

// The line with the root is in a session's header, as the seed is. Underscores head a traceback, and E marks its error.
var signs = []string{"rootdir: ", "___ ", "E   ", "short test summary info", " FAILED ", "SUBFAILED"}

// A logged is a failure as pytest printed it.
type logged struct {
	file, id string // the parts of its node id. A file that failed to load has no id.
	phase    string // setup or teardown, or empty for the test itself
	subtest  string // as pytest describes it
	folder   string // pytest's root on the CI machine
	seed     int64
	calls    []printedCall // outermost first
	error    string
	partial  bool
}

// A printedCall is one entry of a traceback.
type printedCall struct{ file, line, function string }

func (f logged) passesThrough(file string) bool {
	return slices.ContainsFunc(f.calls, func(c printedCall) bool {
		a, b := "/"+slashed(c.file), "/"+slashed(file)
		return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
	})
}

const nodeID = `(\S.*?\.(?:py|rst|txt|md))(?:::([^\s\[]+(?:\[.*?\])?(?:@\S+)?))?`

// subtest matches a subtest's message, its values, or both.
const subtest = `[\[(].*?[\])]`

var (
	partLine     = lazy.MustCompile(`^=+ (.+?) =+$`)
	headLine     = lazy.MustCompile(`^_+ (?:ERROR at (setup|teardown) of |ERROR (collecting) )?(.*[^_ ].*?) _+$`)
	summaryLine  = lazy.MustCompile(`^(FAILED|ERROR)\s+` + nodeID + `(?:\s+- (.*))?$`)
	subtestLine  = lazy.MustCompile(`^SUBFAILED(` + subtest + `)\s+([^\s'"]+::.*)`)
	progressLine = lazy.MustCompile(`^` + nodeID + `(?: <- \S+)?\s+(FAILED|ERROR|SUBFAILED` + subtest + `)(?:\s+\[.*\])?$`)
	subtestHead  = lazy.MustCompile(`^([^\s\[]+(?:\[.*?\])?) (` + subtest + `)$`)
	workerPrefix = lazy.MustCompile(`^\[gw\d+\]\s+(\[[ \d%/]+\]\s+)?`)
	rootLine     = lazy.MustCompile(`^rootdir: (.+?)(?:, \w+: .*)?$`)
	seedLine     = lazy.MustCompile(`^Using --random(?:ly|-order)-seed=(\d+)`)
	crashLine    = lazy.MustCompile(`^((?:[A-Za-z]:)?[/\\].*?\.py):(\d+): (.+)`)
	xdistGroup   = lazy.MustCompile(`@[^\[\]]+$`)
	// cutOff matches the end of a message that the terminal's width cut: a part of a word, or of a list.
	cutOff = lazy.MustCompile(`(\[[^\]]*)?(^|\s)\S*\.\.\.$|\[[^\]]*\.\.\.$`)
)

// withoutGroup drops what xdist adds to an id under --dist loadgroup.
func withoutGroup(id string) string { return xdistGroup().ReplaceAllString(id, "") }

// A printedSession gathers what one run of pytest printed about its failures, in up to three places each.
type printedSession struct {
	folder            string
	seed              int64
	part              string
	sections, crashes []logged
	summed, ended     []logged // from the short summary, and from the lines of -v
}

func readLog(excerpts []string) (found []logged) {
	var s printedSession
	lines := strings.Split(strings.Join(excerpts, "\n"), "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if m := partLine().FindStringSubmatch(line); m != nil {
			// Under -q a session has no header, and only its order of parts shows that another has begun.
			if m[1] == "test session starts" || len(s.summed) > 0 && (m[1] == "FAILURES" || m[1] == "ERRORS") {
				found, s = append(found, s.failures()...), printedSession{}
			}
			s.part = m[1]
		} else if m := headLine().FindStringSubmatch(line); m != nil {
			s.section(m, lines[i+1:])
		} else {
			s.read(line)
		}
	}
	return append(found, s.failures()...)
}

func (s *printedSession) read(line string) {
	plain := workerPrefix().ReplaceAllString(line, "")
	summary, within := plain, ""
	if m := subtestLine().FindStringSubmatch(plain); m != nil {
		summary, within = "FAILED "+m[2], m[1]
	}
	if m := summaryLine().FindStringSubmatch(summary); m != nil {
		f := logged{subtest: within, file: m[2], id: withoutGroup(m[3]), error: strings.TrimSpace(cutOff().ReplaceAllString(m[4], "")), partial: true}
		if m[1] == "ERROR" {
			f.phase = unknownPhase
		}
		if plain == line {
			s.summed = append(s.summed, f)
		} else {
			s.ended = append(s.ended, f)
		}
	} else if m := progressLine().FindStringSubmatch(line); m != nil && m[2] != "" {
		s.ended = append(s.ended, logged{file: m[1], id: withoutGroup(m[2])})
	} else if m := rootLine().FindStringSubmatch(line); m != nil {
		s.folder = m[1]
	} else if m := seedLine().FindStringSubmatch(line); m != nil {
		s.seed, _ = strconv.ParseInt(m[1], 10, 64)
	} else if m := crashLine().FindStringSubmatch(line); m != nil && s.part == "FAILURES" {
		s.crashes = append(s.crashes, logged{calls: []printedCall{{file: m[1], line: m[2]}}, error: m[3]})
	}
}

// unknownPhase is that of an error which only the summary shows.
const unknownPhase = "setup or teardown"

// section reads the traceback below a match of headLine.
func (s *printedSession) section(head, lines []string) {
	if s.part == "PASSES" || s.part == "XFAILURES" || s.part == "XPASSES" || strings.HasPrefix(s.part, "rerun") {
		return
	}
	f := logged{phase: head[1], file: head[3]}
	if head[2] == "" {
		name := head[3]
		if m := subtestHead().FindStringSubmatch(name); m != nil && strings.Count(m[1], "[") == strings.Count(m[1], "]") {
			name, f.subtest = m[1], m[2]
		}
		function, _, _ := strings.Cut(name, "[")
		f.file, f.id = "", strings.ReplaceAll(function, ".", "::")+name[len(function):]
	}
	end := slices.IndexFunc(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return partLine().MatchString(line) || headLine().MatchString(line)
	})
	if end >= 0 {
		lines = lines[:end]
	}
	f.readTraceback(lines)
	f.partial = f.partial && end < 0
	s.sections = append(s.sections, f)
}

// failures puts together each failure's name and traceback, the fullest first.
func (s *printedSession) failures() []logged {
	files := map[string][]string{} // by id
	for _, f := range slices.Concat(s.summed, s.ended) {
		if !slices.Contains(files[f.id], f.file) {
			files[f.id] = append(files[f.id], f.file)
		}
	}
	var traced, bare []logged
	for _, f := range s.sections {
		// A heading has no file, and several files may have a test of its name.
		if known := files[f.id]; f.file == "" && len(known) > 0 {
			if i := slices.IndexFunc(known, f.passesThrough); i >= 0 || len(known) == 1 {
				f.file = known[max(0, i)]
			}
		}
		if f.error != "" {
			traced = append(traced, f)
		} else if len(files[f.id]) == 0 {
			bare = append(bare, f)
		}
	}
	// Under --tb=line, failures have no headings, and come in the summary's order.
	failed := slices.DeleteFunc(slices.Clone(s.summed), func(f logged) bool { return f.phase != "" })
	if len(failed) == len(s.crashes) && !slices.ContainsFunc(s.sections, func(f logged) bool { return f.phase == "" && f.id != "" }) {
		for i, f := range failed {
			f.calls, f.error = s.crashes[i].calls, cmp.Or(s.crashes[i].error, f.error)
			traced = append(traced, f)
		}
	}
	all := slices.Concat(traced, s.summed, s.ended, bare)
	for i := range all {
		all[i].folder, all[i].seed = s.folder, s.seed
	}
	return all
}

var (
	// An entry starts with its place in a short traceback, and ends with it in a long one.
	shortEntry = lazy.MustCompile(`^([^\s>].*?):(\d+): in (\S+)$`)
	longEntry  = lazy.MustCompile(`^([^\s>].*?):(\d+):(?: [\w.]+)?$`)
	defLine    = lazy.MustCompile(`^>?\s*(?:async +)?def +([\pL\pN_]+)`)
	errorLine  = lazy.MustCompile(`^E(\s|$)`)
	captured   = lazy.MustCompile(`^-+ .* -+$`)
	chained    = lazy.MustCompile(`^(The above exception was the direct cause|During handling of the above exception)`)
)

// readTraceback takes the calls and the error of the last exception in a long or short traceback.
func (f *logged) readTraceback(lines []string) {
	var said []string
	function, listing := "", false
	for _, line := range lines {
		line = strings.TrimRight(line, " \t")
		if f.partial = errorLine().MatchString(line) || f.partial && line == ""; captured().MatchString(line) {
			break
		}
		switch short, long := shortEntry().FindStringSubmatch(line), longEntry().FindStringSubmatch(line); {
		case errorLine().MatchString(line):
			said = append(said, line[1:])
		case short != nil:
			f.calls = append(f.calls, printedCall{short[1], short[2], short[3]})
		case long != nil && listing:
			f.calls, function, listing = append(f.calls, printedCall{long[1], long[2], function}), "", false
		case chained().MatchString(line):
			f.calls, said, function, listing = nil, nil, "", false
		case strings.HasPrefix(line, "_ _ "):
			function = ""
		default:
			if m := defLine().FindStringSubmatch(line); m != nil {
				function = cmp.Or(function, m[1])
			}
			listing = listing || strings.HasPrefix(line, ">")
		}
	}
	if listing { // the innermost entry lacks its place, so an outer one must not pass for it
		f.calls = nil
	}
	if len(said) > 0 {
		indent := said[0][:len(said[0])-len(strings.TrimLeft(said[0], " "))]
		for i := range said {
			said[i] = strings.TrimPrefix(said[i], indent)
		}
	}
	f.error = strings.TrimSpace(strings.Join(said, "\n"))
}
