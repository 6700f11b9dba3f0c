// Command repro reproduces flaky tests. It runs a test many times in clean,
// CPU-starved workers, and compares that with the developer's machine.
//
// This package holds the flags, the wiring and the exit codes. It is the only
// one that names a concrete backend or driver.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/orchestrator/report"
	"repro/workers/agent"
)

// Exit codes that do not come from a verdict.
const (
	exitUsage       = 2
	exitError       = 4
	exitInterrupted = 130
)

// An exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// A failure is an error of a command's work. Any other comes from cobra, and so is about usage.
type failure struct{ error }

func main() {
	agent.Main()
	serveDriver()
	os.Exit(execute())
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends repro at once; workers follow as their streams close
	cmd, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	failed, working := errors.AsType[failure](err)
	if code, ok := errors.AsType[exitCode](failed.error); ok {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "repro:", report.Plain(err.Error()))
	switch {
	case !working:
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	case ctx.Err() != nil:
		return exitInterrupted
	case !orchestrator.IsUsage(failed.error):
		return exitError
	}
	return exitUsage
}

// oneFile checks the arguments of a command that reads a file. What follows -- would be taken for a command to run.
func oneFile(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() >= 0 {
		return errors.New("this command takes nothing after --")
	}
	return cobra.ExactArgs(1)(cmd, args)
}

// does adapts a command's work to cobra.
func does(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "repro",
		Short: "Make a flaky test fail, and say where",
		Long: "repro runs a test many times in clean, CPU-starved containers, and compares that with this machine.\n\n" +
			"Exit status: 0 stable, 1 a test fails, 2 bad usage, 3 the target did not run, 4 repro could not do the work, 130 interrupted.",
		SilenceErrors: true, SilenceUsage: true, Version: version(),
	}
	dir := root.PersistentFlags().StringP(config.DirFlag, "C", "", "work as if started in this `folder`")
	config.AddFlags(root.PersistentFlags(), true)
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if *dir == "" {
			return nil
		}
		if err := os.Chdir(*dir); err != nil {
			return fmt.Errorf("-C: %w", err)
		}
		return nil
	}
	root.AddCommand(runCommand(), huntCommand(), replayCommand(), verifyCommand(), auditCommand(), triageCommand(), sweepCommand(), historyCommand(), mergeCommand(), showCommand(), profilesCommand(), driversCommand(), doctorCommand(), cleanCommand(), versionCommand())
	for _, cmd := range append(root.Commands(), root) {
		addCompletions(cmd)
	}
	return root
}

// addCompletions passes over the flags that a command lacks.
func addCompletions(command *cobra.Command) {
	for _, key := range config.Keys {
		if key.Choices != nil {
			_ = command.RegisterFlagCompletionFunc(key.Name, cobra.FixedCompletions(key.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	_ = command.RegisterFlagCompletionFunc("profile", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		app, _ := load(cmd, nil)
		return app.Catalog.Names(), cobra.ShellCompDirectiveNoFileComp
	})
}
