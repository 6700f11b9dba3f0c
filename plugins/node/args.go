package node

import (
	"slices"
	"strings"
)

// sortArgs separates a runner's flags from its filters of files, and drops what is unwanted.
func (r Runner) sortArgs(args []string) (flags, filters []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !strings.HasPrefix(arg, "-") {
			if len(filters) > 0 || !slices.Contains(r.Commands, arg) {
				filters = append(filters, arg)
			}
			continue
		}
		name, _, valued := strings.Cut(arg, "=")
		flag := []string{arg}
		isSwitch, isList := slices.Contains(r.Switches, name) || strings.HasPrefix(name, "--no-"), slices.Contains(r.Lists, name)
		for ; i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") && (isList || !valued); valued = true {
			if next := args[i+1]; !isSwitch || next == "true" || next == "false" {
				flag, i = append(flag, next), i+1
			}
		}
		if name, _, _ = strings.Cut(name, "."); arg != "--" && !slices.Contains(r.Unwanted, name) {
			flags = append(flags, flag...)
		}
	}
	return flags, filters
}
