package node

import (
	"fmt"
	"path"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"repro/lazy"
	"repro/plugins"
)

func fetch(turn plugins.Turn, in install) (plugins.Step, error) {
	done, err := plugins.Unpack[int](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if last := turn.Last; last != nil && last.Failed() {
		return plugins.Step{Fault: fmt.Sprintf("the dependencies of %s could not be downloaded:\n%s\n%s", path.Join(in.Dir, manifestName), lastLines(*last), in.remedy(*last))}, nil
	}
	if lines := in.commands(turn.Layout, false); done < len(lines) {
		return plugins.Step{Run: in.command(turn, in.Dir, lines[done]), State: plugins.Pack(done + 1)}, nil
	}
	return plugins.Step{Code: plugins.Code{Match: sourceFile().String(), Except: `(^|/)\.(yarn/|pnpmfile)`}}, nil
}

var newerNode = lazy.MustCompile(`requires at least Node|ERR_PNPM_UNSUPPORTED_ENGINE|code EBADENGINE|engine "node" is incompatible`)

// remedy says what would mend a failed download. A conflict is not overridden, since it also stops every other fresh clone.
func (in install) remedy(r plugins.Result) string {
	switch {
	case r.ExitCode == 127:
		return "Install Node with npm, or use an image that has both"
	case newerNode().Match(r.Log) || newerNode().Match(r.Stdout):
		return "Use the Node that the project asks for: put it first on PATH, or name an image that has it"
	case strings.Contains(ansi.Strip(string(r.Log)), "code ERESOLVE"): // the error, and not the warning about a conflict that npm overrode
		return fmt.Sprintf("If you install with --legacy-peer-deps, put `legacy-peer-deps=true` in %s and have git track it: `git add -N` is enough", path.Join(in.Dir, ".npmrc"))
	}
	return fmt.Sprintf("Check that `%s install` works in a fresh clone. A container gets credentials only through `fetch` in repro.yaml", in.program())
}
