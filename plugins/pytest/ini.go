package pytest

import "strings"

// An ini holds the values of each section of setup.cfg, tox.ini or pytest.ini, line by line.
type ini map[string]map[string][]string

func parseINI(text string) ini {
	file := ini{}
	var section map[string][]string
	key, indent := "", 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " \t"))
		switch at := strings.IndexAny(trimmed, "=:"); {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case key != "" && depth > indent:
			section[key] = append(section[key], trimmed)
		case trimmed[0] == '[':
			name, _, _ := strings.Cut(trimmed[1:], "]")
			section, key = map[string][]string{}, ""
			file[name] = section
		case at > 0 && section != nil:
			key, indent = strings.TrimSpace(trimmed[:at]), depth
			if section[key] = nil; at < len(trimmed)-1 {
				section[key] = []string{strings.TrimSpace(trimmed[at+1:])}
			}
		}
	}
	return file
}
