package main

import (
	"cmp"
	"context"
	"slices"

	"repro/orchestrator/record"
	"repro/orchestrator/report"
	"repro/orchestrator/verdict"
)

// extras reads what a result's page shows from the store. What cannot be read is named, and the page does without it.
func (a *app) extras(result verdict.Result) report.Extras {
	extras := report.Extras{Logs: map[int]string{}}
	if result.ID == "" { // it was never stored
		return extras
	}
	if err := a.readExtras(result, &extras); err != nil {
		a.progress.Status("the page lacks some history or logs: " + err.Error())
	}
	return extras
}

// readExtras reads all that it can, and returns the first error.
func (a *app) readExtras(result verdict.Result, extras *report.Extras) error {
	runs, err := a.openStore()
	if err != nil {
		return err
	}
	defer func() { _ = runs.Close() }()
	ctx := context.Background() // an interrupted command still gets its page
	tests, attempts := report.Wanted(result)
	if result.Command == "sweep" {
		extras.History, err = runs.History(ctx, nil, false, report.PageRows) // those that ever failed
	}
	tests = slices.DeleteFunc(tests, func(test string) bool {
		return slices.ContainsFunc(extras.History.Tests, func(t record.TestHistory) bool { return t.Test == test })
	})
	if len(tests) > 0 {
		own, failed := runs.History(ctx, tests, true, len(tests))
		extras.History.Tests, err = append(extras.History.Tests, own.Tests...), cmp.Or(err, failed)
		for _, t := range own.Tests {
			if !t.FirstFailed.IsZero() && extras.History.More > 0 { // it was counted among those left out
				extras.History.More--
			}
		}
	}
	for _, number := range attempts {
		_, attempt, failed := runs.Attempt(ctx, result.ID, number)
		extras.Logs[number], err = attempt.Log, cmp.Or(err, failed)
	}
	return err
}
