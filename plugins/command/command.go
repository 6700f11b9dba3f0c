// Package command is the driver for any command. Its receipts are the JUnit
// XML reports that the command writes or, for a check, its exit status alone.
//
// The stages below install nothing. Where another driver knows the project
// around the command, repro runs that driver's stages in their place.
package command

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/junit"
	"repro/profiles"
)

// Driver implements plugins.Driver for a user's own command.
type Driver struct{}

// A job is the command and where it runs.
type job struct {
	plugins.UserCommand
	Dir string
}

func (j job) unit() string { return strings.Join(j.Argv, " ") }

// Describe implements plugins.Driver.
func (Driver) Describe(context.Context) (plugins.Info, error) {
	return plugins.Info{Name: "command", Summary: "any command after --, with --junit GLOB or --check", Factors: []string{}}, nil
}

// Detect implements plugins.Driver.
func (Driver) Detect(_ context.Context, query plugins.Query) (plugins.Detection, error) {
	if query.Command == nil {
		return plugins.Detection{}, nil
	}
	j := job{*query.Command, query.Dir}
	for _, pattern := range j.Reports {
		if _, err := path.Match(pattern, ""); err != nil || path.IsAbs(pattern) && plugins.Within(query.Root, pattern) {
			return plugins.Detection{}, plugins.TargetError(fmt.Sprintf("junit: %q must be a valid pattern, relative to this folder", pattern))
		}
	}
	return plugins.Detection{Projects: []plugins.Project{{Dir: query.Dir, Filter: plugins.Pack(j), Uncounted: len(j.Reports) == 0}}}, nil
}

// Next implements plugins.Driver.
func (Driver) Next(context.Context, plugins.Turn) (plugins.Step, error) {
	return plugins.Step{Toolchain: plugins.Toolchain{Images: map[string][]string{
		profiles.LibcDefault: {"buildpack-deps:stable", "buildpack-deps:latest"}, profiles.LibcMusl: {"alpine:latest"},
		profiles.LibcOldGlibc: {"buildpack-deps:oldstable"}, profiles.LibcNewGlibc: {"buildpack-deps:stable"},
	}}}, nil
}

// Launch implements plugins.Driver.
func (Driver) Launch(_ context.Context, request plugins.LaunchRequest) ([]plugins.Process, error) {
	j, err := plugins.Unpack[job](request.Project.Filter)
	if err != nil {
		return nil, err
	}
	dir := path.Join(request.Layout.Root, j.Dir)
	// Through a shell, a program that the worker lacks is the command's failure and not the harness's.
	argv := slices.Concat([]string{"sh", "-c", `exec "$@"`, "sh"}, j.Argv, request.TestArgs)
	p := plugins.Process{
		Argv: argv, Dir: dir, Env: request.Built.Env,
		Unit: j.unit(), Program: cmp.Or(request.Built.Program, "sh"), DumpSignal: int(syscall.SIGQUIT), Context: request.Project.Filter,
	}
	for _, pattern := range j.Reports {
		if !path.IsAbs(pattern) {
			pattern = path.Join(plugins.Literal(dir), pattern)
		}
		p.Collect = append(p.Collect, pattern)
	}
	return []plugins.Process{p}, nil
}

var complaint = lazy.MustCompile(`(?im)^.*\b(error|not found|cannot|failed)\b.*$`)

// Parse implements plugins.Driver.
func (Driver) Parse(_ context.Context, output plugins.Output) (plugins.Report, error) {
	j, err := plugins.Unpack[job](output.Context)
	if err != nil {
		return plugins.Report{}, err
	}
	var report plugins.Report
	report.Cases, report.Unread = junit.Receipts(output.Result, func(c junit.Case) string {
		if c.Class == "" || c.Class == c.Name {
			return cmp.Or(c.Name, "(unnamed)")
		}
		return c.Class + "#" + c.Name
	})
	if len(j.Reports) > 0 && len(output.Files) == 0 {
		report.Unread = []string{"the command wrote no file that matches " + strings.Join(j.Reports, " or ")}
	}
	own := plugins.Case{Test: j.unit(), Status: plugins.Failed, Kind: output.Stopped}
	switch log := string(output.Log); {
	case output.Stopped == plugins.KindOOM:
		own.Message = plugins.OOMMessage
	case output.Stopped == plugins.KindHang:
		own.Message = "hung"
	case output.Failed() && !slices.ContainsFunc(report.Cases, func(c plugins.Case) bool { return c.Kind != "" }):
		// The first complaints say what went wrong, where the last lines often only sum up.
		own.Kind, own.Message = plugins.KindExit, output.Ending(cmp.Or(strings.Join(complaint().FindAllString(log, 3), "\n"), log))
	default:
		return report, nil
	}
	report.Cases = append(report.Cases, own)
	return report, nil
}
