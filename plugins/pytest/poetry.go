package pytest

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
)

// addPoetry takes in a table of dependencies as Poetry or a Pipfile spells them:
// those that are not optional or, given the names in an extra, those.
func (n *needs) addPoetry(l *local, dependencies table, extra []string) {
	for _, name := range dependencies.keys() {
		inExtra := slices.ContainsFunc(extra, func(other string) bool { return canonical(other) == canonical(name) })
		for _, value := range dependencies.list(name) {
			spec := asTable(value)
			if spec == nil {
				spec = table{"version": value}
			}
			switch {
			case name == "python" || !inExtra && (extra != nil || spec["optional"] == true):
			case spec.text("path") != "":
				n.addPath(path.Join(l.Dir, spec.text("path")), spec.texts("extras"))
			default:
				n.Lines = append(n.Lines, requirement(name, spec))
			}
		}
	}
	for _, entry := range l.manifest.at("tool", "poetry").list("source") {
		if address := asTable(entry).text("url"); address != "" && n.once("source", address) {
			// pip cannot tie a package to an index. Where Poetry would not ask PyPI first, neither does pip.
			option := "--extra-index-url "
			if slices.Contains([]string{"", "primary", "default"}, asTable(entry).text("priority")) && n.once("index") {
				option = "--index-url "
			}
			n.options = append(n.options, option+address)
		}
	}
}

// requirement spells one of Poetry's dependencies for pip.
func requirement(name string, spec table) string {
	line := withExtras(name, spec.texts("extras"))
	switch {
	case spec.text("git") != "":
		line += " @ git+" + spec.text("git")
		if ref := cmp.Or(spec.text("rev"), spec.text("tag"), spec.text("branch"), spec.text("ref")); ref != "" {
			line += "@" + ref
		}
		if folder := spec.text("subdirectory"); folder != "" {
			line += "#subdirectory=" + folder
		}
	case spec.text("url") != "":
		line += " @ " + spec.text("url")
	default: // pip has no "or", so of several ranges it gets the last
		ranges := alternatives(spec.text("version"))
		line += strings.Join(ranges[len(ranges)-1], ",")
	}
	var pythons, markers []string
	for _, clauses := range alternatives(spec.text("python")) {
		for i, clause := range clauses {
			version := strings.TrimLeft(clause, "<>=!~")
			variable := "python_version"
			if strings.Count(version, ".") > 1 {
				variable = "python_full_version"
			}
			clauses[i] = variable + " " + strings.TrimSuffix(clause, version) + ` "` + version + `"`
		}
		pythons = append(pythons, strings.Join(clauses, " and "))
	}
	for _, marker := range []string{strings.Join(pythons, " or "), spec.text("markers")} {
		if marker != "" {
			markers = append(markers, "("+marker+")")
		}
	}
	if platform := spec.text("platform"); platform != "" {
		markers = append(markers, `sys_platform == "`+platform+`"`)
	}
	return strings.TrimSuffix(line+" ; "+strings.Join(markers, " and "), " ; ")
}

var (
	clause = lazy.MustCompile(`(\^|~=?|[<>!=]=?=?)?\s*v?((\d+(?:\.\d+)*)[\w.*+!-]*)`)
	either = lazy.MustCompile(`\|\|?`)
)

// alternatives turns a constraint such as "^1.2 || ~2.0" into ranges, each a list of pip's clauses.
func alternatives(constraint string) (ranges [][]string) {
	for _, text := range either().Split(constraint, -1) {
		var clauses []string
		for _, m := range clause().FindAllStringSubmatch(text, -1) {
			operator, version, numbers := m[1], m[2], strings.Split(m[3], ".")
			last := min(1, len(numbers)-1) // the last number that may not change
			switch operator {
			case "^":
				if last = slices.IndexFunc(numbers, func(n string) bool { return n != "0" }); last < 0 {
					last = len(numbers) - 1
				}
				fallthrough
			case "~":
				number, _ := strconv.Atoi(numbers[last])
				clauses = append(clauses, ">="+strings.TrimSuffix(version, ".*"), "<"+strings.Join(append(numbers[:last], strconv.Itoa(number+1)), "."))
			case "", "=":
				clauses = append(clauses, "=="+version)
			default:
				clauses = append(clauses, operator+version)
			}
		}
		ranges = append(ranges, clauses)
	}
	return ranges
}
