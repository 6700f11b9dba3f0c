package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mergeEnv returns base with each NAME=value of extra set, and each bare NAME unset. A new PATH may refer to the old as $PATH.
func mergeEnv(base, extra []string) []string {
	env := slices.Clone(base)
	for _, pair := range extra {
		name, _, set := strings.Cut(pair, "=")
		if name == "PATH" {
			pair = strings.ReplaceAll(pair, "$PATH", getenv(env, name))
		}
		if env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }); set {
			env = append(env, pair)
		}
	}
	return env
}

func getenv(env []string, name string) string {
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// withoutLocale drops an image's own locale variables, which would outrank the profile's LANG.
func withoutLocale(env []string) []string {
	return slices.DeleteFunc(env, func(pair string) bool {
		return strings.HasPrefix(pair, "LC_") || strings.HasPrefix(pair, "LANGUAGE=")
	})
}

// lookPath is exec.LookPath for a command's own PATH and folder, not the agent's.
func lookPath(program, dir string, env []string) (string, error) {
	if filepath.IsAbs(program) {
		return program, nil
	}
	if strings.Contains(program, "/") {
		return filepath.Join(dir, program), nil
	}
	for _, folder := range filepath.SplitList(getenv(env, "PATH")) {
		path := filepath.Join(folder, program)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", program)
}
