package node

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"repro/lazy"
)

// An invocation is how a package's script starts a runner.
type invocation struct {
	Env, NodeFlags, Args []string
	// Wrapper is a program that loads variables from a file, with its arguments, and then runs the words that follow.
	Wrapper []string
	// Before lists the commands that build something first.
	Before []string

	globs []string // those of Args that a shell would expand
}

var (
	assignment = lazy.MustCompile(`^[A-Za-z_]\w*=`)
	// builds and checks tell a command that the tests may need from one that judges the code itself.
	builds = lazy.MustCompile(`\b(build|compile|bundle|generate|codegen|tsc|tsup|rollup|babel|webpack)\b`)
	checks = lazy.MustCompile(`(?i)lint|check|noEmit|\btest:`)
	// launchers run the program that follows them, and scriptRunners the scripts.
	launchers     = []string{"cross-env", "env", "npx", "npm", "pnpm", "pn", "pnx", "yarn", "exec", "node", "nyc", "c8"}
	wrappers      = []string{"dotenv", "dotenvx", "env-cmd"}
	scriptRunners = []string{"npm", "pnpm", "pn", "yarn", "run-s", "run-p", "npm-run-all", "npm-run-all2"}
)

// findInvocation follows a script, and then those that it runs, to where it starts a program.
func findInvocation(scripts map[string]string, name, program string, visited ...string) (invocation, bool) {
	if slices.Contains(visited, name) || scripts[name] == "" {
		return invocation{}, false
	}
	commands := splitCommands(scripts["pre"+name] + "\n" + scripts[name])
	for _, nested := range []bool{false, true} {
		var before, exported []string
		for _, words := range commands {
			front, rest := unwrap(words)
			found, ok := invocation{}, false
			if !nested && starts(rest, program) {
				found, ok = invocation{NodeFlags: front.NodeFlags, Args: rest[1:], globs: bareGlobs(scripts[name])}, true
			}
			if nested && runsScripts(words, rest) {
				found, ok = findNested(scripts, rest, program, append(visited, name))
			}
			if ok {
				found.Env, found.Before = slices.Concat(exported, front.Env, found.Env), append(before, found.Before...)
				found.Wrapper = append(front.Wrapper, found.Wrapper...)
				return found, true
			}
			if words[0] == "export" {
				// One that is computed may well rest on a variable that the user passes.
				set, _ := unwrap(slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.ContainsAny(word, "$`") }))
				exported = append(exported, set.Env...)
				continue
			}
			if line := joinWords(words); builds().MatchString(line) && !checks().MatchString(line) {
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
		_, rest := unwrap(words)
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

// unwrap takes variables, launchers and wrappers off the front of a command.
func unwrap(words []string) (front invocation, rest []string) {
	launcher := ""
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case assignment().MatchString(word):
			front.Env = append(front.Env, expand(word))
		case slices.Contains(launchers, word):
			launcher = word
		case slices.Contains(wrappers, word):
			n := wrapperLength(words)
			for _, own := range words[:n] {
				front.Wrapper = append(front.Wrapper, expand(own))
			}
			if words = words[n-1:]; words[0] != "--" && word != "env-cmd" { // or it would take the runner's flags for its own
				front.Wrapper = append(front.Wrapper, "--")
			}
		case launcher == "node" && len(words) > 1 && slices.Contains([]string{"-r", "--require", "--import", "--loader"}, word):
			front.NodeFlags, words = append(front.NodeFlags, word, words[1]), words[1:]
		case launcher == "node" && word == "--run":
			return front, words
		case launcher == "node" && strings.HasPrefix(word, "-"):
			front.NodeFlags = append(front.NodeFlags, word)
		case !strings.HasPrefix(word, "-"):
			return front, words
		}
	}
	return front, nil
}

// wrapperLength counts the words that are a wrapper's own.
func wrapperLength(words []string) (n int) {
	for n = 1; n < len(words) && words[n-1] != "--"; n++ {
		isValue := slices.Contains([]string{"-e", "-f", "-c", "-v", "-r", "--file", "--env-file", "--environments"}, words[n-1]) ||
			strings.HasPrefix(words[n-1], "-") && slices.Contains(words[n:], "--")
		if !isValue && words[n] != "run" && !strings.HasPrefix(words[n], "-") {
			break
		}
	}
	return n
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
