package checkout

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A git runs git in one folder.
type git struct {
	dir    string
	env    []string
	stdin  []byte
	stdout io.Writer // if set, takes the output
}

// redirects are the variables by which a hook or a parent command points git at another repository.
var redirects = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = g.dir, bytes.NewReader(g.stdin)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(redirects, name)
	})
	// Without optional locks, no command refreshes the user's index.
	cmd.Env = slices.Concat(cmd.Env, []string{"GIT_OPTIONAL_LOCKS=0"}, g.env)
	var out, stderr strings.Builder
	if cmd.Stdout, cmd.Stderr = &out, &stderr; g.stdout != nil {
		cmd.Stdout = g.stdout
	}
	err := cmd.Run()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return out.String(), nil
}

func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// records runs a command that was given -z.
func (g git) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}
