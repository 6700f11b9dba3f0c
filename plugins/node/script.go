package node

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// splitCommands splits a shell line into its commands' words, and drops redirections.
func splitCommands(line string) (commands [][]string) {
	var words []string
	var word strings.Builder
	var quote rune
	inWord, escaped, redirected := false, false, false
	endWord := func() {
		if inWord && !redirected {
			words = append(words, word.String())
		}
		redirected, inWord = redirected && !inWord, false
		word.Reset()
	}
	for _, c := range line + "\n" {
		switch {
		case escaped:
			if quote != 0 && !strings.ContainsRune("\"\\$`", c) {
				word.WriteRune('\\')
			}
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'':
			escaped, inWord = true, true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote, inWord = c, true
		case c == '>' || c == '<':
			inWord = inWord && word.String() != "1" && word.String() != "2"
			endWord()
			redirected = true
		case c == '&' && redirected && !inWord: // as in 2>&1
		case strings.ContainsRune("&|;()\n", c):
			if endWord(); len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		case unicode.IsSpace(c):
			endWord()
		default:
			word.WriteRune(c)
			inWord = true
		}
	}
	return commands
}

// joinWords quotes words for a shell, but leaves a script's globs to expand.
func joinWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// An invocation is how a package's script starts a runner.
type invocation struct {
	Env, NodeFlags, Args []string
	// Before lists the commands that build something first.
	Before []string
}

var (
	plainWord  = regexp.MustCompile(`^[\w@%+=:,./*-]+$`)
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// builds and checks tell a command that the tests may need from one that judges the code itself.
	builds = regexp.MustCompile(`\b(build|compile|bundle|generate|codegen|tsc|tsup|rollup|babel|webpack)\b`)
	checks = regexp.MustCompile(`(?i)lint|check|noEmit|\btest:`)
	// launchers run the program that follows them, and scriptRunners the scripts.
	launchers     = []string{"cross-env", "env", "npx", "npm", "pnpm", "pn", "pnx", "yarn", "exec", "node", "nyc", "c8", "dotenv"}
	scriptRunners = []string{"npm", "pnpm", "pn", "yarn", "run-s", "run-p", "npm-run-all", "npm-run-all2"}
)

// findInvocation follows a script, and then those that it runs, to where it starts a program.
func findInvocation(scripts map[string]string, name, program string, visited ...string) (invocation, bool) {
	if slices.Contains(visited, name) || scripts[name] == "" {
		return invocation{}, false
	}
	commands := splitCommands(scripts["pre"+name] + "\n" + scripts[name])
	for _, nested := range []bool{false, true} {
		var before []string
		for _, words := range commands {
			env, nodeFlags, rest := unwrap(words)
			found, ok := invocation{}, false
			if !nested && starts(rest, program) {
				found, ok = invocation{NodeFlags: nodeFlags, Args: rest[1:]}, true
			}
			if nested && runsScripts(words, rest) {
				found, ok = findNested(scripts, rest, program, append(visited, name))
			}
			if ok {
				found.Env, found.Before = append(env, found.Env...), append(before, found.Before...)
				return found, true
			}
			if line := joinWords(words); builds.MatchString(line) && !checks.MatchString(line) {
				before = append(before, line)
			}
		}
	}
	return invocation{}, false
}

// runsScripts reports whether a command, with rest as unwrap leaves it, may run other scripts.
func runsScripts(words, rest []string) bool {
	return len(rest) > 0 && rest[0] == "--run" || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(scriptRunners, word) })
}

func starts(words []string, program string) bool {
	return len(words) > 0 && strings.TrimSuffix(path.Base(words[0]), path.Ext(words[0])) == program
}

// allStarts returns the arguments of each start of a program by a script, or by those that it runs.
func allStarts(scripts map[string]string, name, program string, visited map[string]bool) (found [][]string) {
	if visited[name] {
		return nil
	}
	visited[name] = true
	for _, words := range splitCommands(scripts[name]) {
		_, _, rest := unwrap(words)
		if starts(rest, program) {
			found = append(found, rest[1:])
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(scripts)) {
			named := slices.ContainsFunc(rest, func(word string) bool { ok, _ := path.Match(word, other); return ok })
			if named && runsScripts(words, rest) {
				found = append(found, allStarts(scripts, other, program, visited)...)
			}
		}
	}
	return found
}

// findNested looks in each script that a command's words name, such as "run unit -- --silent".
func findNested(scripts map[string]string, words []string, program string, visited []string) (invocation, bool) {
	for i, word := range words {
		if found, ok := findInvocation(scripts, word, program, visited...); ok {
			if more := words[i+1:]; len(more) > 0 && strings.HasPrefix(more[0], "-") {
				found.Args = slices.Concat(found.Args, slices.DeleteFunc(slices.Clone(more), func(arg string) bool { return arg == "--" }))
			}
			return found, true
		}
	}
	return invocation{}, false
}

// unwrap takes variables and launchers off the front of a command.
func unwrap(words []string) (env, nodeFlags, rest []string) {
	launcher := ""
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case assignment.MatchString(word):
			env = append(env, expand(word))
		case slices.Contains(launchers, word):
			launcher = word
		case launcher == "node" && len(words) > 1 && slices.Contains([]string{"-r", "--require", "--import", "--loader"}, word):
			nodeFlags, words = append(nodeFlags, word, words[1]), words[1:]
		case launcher == "node" && word == "--run":
			return env, nil, words
		case launcher == "node" && strings.HasPrefix(word, "-"):
			nodeFlags = append(nodeFlags, word)
		case !strings.HasPrefix(word, "-"):
			return env, nodeFlags, words
		}
	}
	return env, nodeFlags, nil
}

// expand gives each variable its default, as a worker has none of the host's. The agent expands $PATH.
func expand(word string) string {
	return os.Expand(word, func(name string) string {
		if name == "PATH" {
			return "$PATH"
		}
		_, fallback, _ := strings.Cut(name, ":-")
		return fallback
	})
}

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
		if !valued && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			isSwitch := slices.Contains(r.Switches, name) || strings.HasPrefix(name, "--no-")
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
