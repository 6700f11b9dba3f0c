package pytest

import (
	"path"
	"slices"
	"strings"

	"repro/lazy"
)

var (
	comment     = lazy.MustCompile(`(^|\s)#.*`)
	hashOption  = lazy.MustCompile(`\s+--hash[= ]\s*\S+`)
	fileOption  = lazy.MustCompile(`^(-[rcef]|--requirement|--constraint|--editable|--find-links)[\s=]*(.+)$`)
	nameAndMore = lazy.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?`)
	// localPath matches "./lib", ".[test]", "libs/core" and "core @ file:../core".
	localPath  = lazy.MustCompile(`^(?:[\w.-]+\s*@\s*)?(?:file:)?(\.[^\[;#]*|[\w-][\w.-]*/[^\[;#:@]*)(?:#egg=[\w.-]+)?(?:\[([^\]]*)\])?\s*(?:;.*)?$`)
	separators = lazy.MustCompile(`[-_.]+`)
)

// logicalLines returns a requirements file's lines, joined where they continue and without comments.
func logicalLines(text string) (lines []string) {
	pending := ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff") + "\n\n") {
		line = strings.TrimRight(line, "\r\n")
		if start, continues := strings.CutSuffix(line, `\`); continues && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			pending += start
			continue
		}
		if line = strings.TrimSpace(comment().ReplaceAllString(pending+line, "")); line != "" {
			lines = append(lines, line)
		}
		pending = ""
	}
	return lines
}

// canonical spells the name of a package, an extra or a group so that equal ones compare equal.
func canonical(name string) string { return separators().ReplaceAllString(strings.ToLower(name), "-") }

func splitExtras(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// addFile takes in a requirements file. With pins, it only constrains what others ask for.
func (n *needs) addFile(name string, pins bool) {
	text, ok := n.read(name)
	switch {
	case !ok:
		n.problems = append(n.problems, name+" is named as a requirements file, and is not in the clean checkout")
	case !n.once("file", name, pins):
	case pins:
		for _, line := range logicalLines(text) {
			if m := fileOption().FindStringSubmatch(line); m != nil && isInclude(m[1]) && !strings.Contains(m[2], "://") {
				n.addFile(path.Join(path.Dir(name), m[2]), true)
			} else if line[0] != '-' {
				n.Pins = append(n.Pins, hashOption().ReplaceAllString(line, ""))
			}
		}
	default:
		for _, line := range logicalLines(text) {
			n.addLine(line, path.Dir(name))
		}
	}
}

func isInclude(option string) bool {
	return slices.Contains([]string{"-r", "--requirement", "-c", "--constraint"}, option)
}

// addLine takes in one line of a file in dir. As for pip, other files are
// relative to dir, and packages to the project's folder.
func (n *needs) addLine(line, dir string) {
	option, value := "", line
	if m := fileOption().FindStringSubmatch(line); m != nil {
		option, value = m[1], strings.Trim(m[2], `"'`)
	}
	remote, editable := strings.Contains(value, "://"), option == "-e" || option == "--editable"
	if editable && !remote && !localPath().MatchString(value) && !path.IsAbs(value) {
		value = "./" + value
	}
	local := localPath().FindStringSubmatch(value)
	switch {
	case isInclude(option) && !remote:
		n.addFile(path.Join(dir, value), option == "-c" || option == "--constraint")
	case option == "-f" || option == "--find-links":
		if !remote && !path.IsAbs(value) {
			value, n.dynamic = n.fromProject(path.Join(dir, value)), true
		}
		n.options = append(n.options, `--find-links "`+value+`"`)
	case line == "--require-hashes":
	case line[0] == '-' && option == "":
		n.options = append(n.options, line)
	case local != nil && !remote:
		n.addPath(path.Join(n.project, strings.TrimSpace(local[1])), splitExtras(local[2]))
	case editable: // a repository, which is installed like any other download
		n.Lines = append(n.Lines, value)
	default:
		if hashOption().MatchString(line) {
			n.Hashed = append(n.Hashed, line)
		}
		n.Lines = append(n.Lines, hashOption().ReplaceAllString(line, ""))
	}
}
