package maven

import (
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

var signs = []string{"<<< FAILURE!", "<<< ERROR!", "[ERROR] Tests run:", " Run 1: ", "Crashed tests:"}

var (
	// A time or a thread may come before the level.
	logLevel    = lazy.MustCompile(`^(?:[\d:.,TZ+-]+ +|\[[^\]]*\] )*?\[(?:INFO|WARN|WARNING|ERROR)\] ?`)
	classLine   = lazy.MustCompile(`^(?:Running|Tests run: .* -+ in) (.+)$`)
	failureHead = lazy.MustCompile(`^(.+?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$`)
	summaryHead = lazy.MustCompile(`^(?:Failures|Errors|Flakes|Failed tests|Tests in error|Flaked tests|Crashed tests):(?:$|  +)`)
	// Surefire 2 puts the class last.
	classAfter = lazy.MustCompile(`^(.+?)\(((?:[\w$]+\.)+[\w$]+|[A-Z][\w$]*)\)(?::.*)?$`)
	// A line of the summary: the class, any that it inherits the test from, the method and its line.
	summaryEntry = lazy.MustCompile(`^([\pL\pN_$.]+)(>[\pL\pN_$.]+)?\.([^\s.:>]+|[^.:>»]+?):(\d+)(?:->| |$)`)
)

func triage(turn plugins.Turn) []plugins.Sighting {
	var blocks, summary []jvm.Logged
	for _, excerpt := range turn.Log.Excerpts {
		class, inBlock, inSummary := "", false, false
		for line := range strings.Lines(excerpt) {
			level := logLevel().FindString(line)
			text := strings.TrimSpace(line[len(level):])
			if m := classLine().FindStringSubmatch(text); m != nil && (level != "" || !inBlock || len(strings.Fields(m[1])) == 1) {
				class, inBlock, inSummary = m[1], false, false
			} else if strings.HasPrefix(text, "Tests run: ") || strings.HasPrefix(text, "->") || strings.HasPrefix(text, "Results") && strings.HasSuffix(text, ":") {
				inBlock, inSummary = false, false
			} else if m := failureHead().FindStringSubmatch(text); m != nil {
				blocks, inBlock = append(blocks, jvm.Logged{Path: pathOf(m[1], class)}), true
			} else if inBlock = inBlock && level == ""; inBlock {
				blocks[len(blocks)-1].Trace += line
			} else if head := summaryHead().FindString(text); head != "" || inSummary {
				if entry, ok := summarised(text[len(head):]); ok {
					summary = append(summary, entry)
				}
				inSummary = true
			}
		}
	}
	return jvm.Sightings(turn, append(blocks, summary...))
}

// pathOf splits a test's name in any of Surefire's spellings. class is the one that was running, if that is known.
func pathOf(name, class string) []string {
	if m := classAfter().FindStringSubmatch(name); m != nil && !strings.Contains(m[1][:strings.IndexAny(m[1]+"[", "[")], ".") && (class == "" || class == "TestSuite" || strings.Contains(m[2], ".") || m[2] == class) {
		return []string{m[2], m[1]}
	}
	if method, ok := strings.CutPrefix(name, class+"."); ok && class != "" {
		return []string{class, method}
	}
	head := name[:strings.IndexAny(name+"(", "([{ ")]
	switch dot := strings.LastIndex(head, "."); {
	case dot < 0:
		return []string{class, name}
	case name == class || head == name && head[:dot] == strings.ToLower(head[:dot]): // a package, and so a class
		return []string{name}
	default:
		return []string{name[:dot], name[dot+1:]}
	}
}

// summarised reads a line of the summary. Its message lacks the exception's name, and so is no use.
func summarised(text string) (jvm.Logged, bool) {
	if m := summaryEntry().FindStringSubmatch(text); m != nil {
		entry := jvm.Logged{Path: []string{m[1], m[3]}, Spare: true}
		if m[2] == "" {
			entry.Line = m[4]
		}
		return entry, true
	}
	if !classAfter().MatchString(text) {
		text, _, _ = strings.Cut(text, " » ")
	}
	return jvm.Logged{Path: pathOf(text, ""), Spare: true}, text != "" && !strings.HasPrefix(text, "Run ")
}
