package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/lazy"
	"repro/orchestrator/record"
	"repro/orchestrator/schedule"
	"repro/orchestrator/signature"
	"repro/plugins"
	"repro/profiles"
	"repro/workers"
	"repro/workers/wire"
)

var crossDevice = lazy.MustCompile(`(?i)cross-device link|EXDEV`)

// An attempt is what one run of a slot gave.
type attempt struct {
	record.Attempt
	observed map[string]string // the driver's factors
	left     []wire.File
	listed   []string
	dialed   []netip.AddrPort
	index    int           // within its arm
	made     profiles.Plan // its pauses
	early    time.Duration // see wire.Result
}

// Run runs one attempt, and turns its output into receipts.
func (sl *slot) Run(ctx context.Context, ticket schedule.Ticket) (attempt, schedule.Usage, error) {
	a, s := sl.arm, sl.arm.session
	// The seed depends on the attempt's place in its arm, and not on which slot runs it or when.
	random := rand.New(rand.NewPCG(uint64(s.Seed), uint64(a.Index)<<32|uint64(ticket.Index)))
	at := attempt{Arm: a.Index, Seed: 1 + random.Int64N(1<<31-1), Machine: sl.machine.Name}
	c := a.condition
	at.Seed = cmp.Or(c.Seed, at.Seed)
	plans := a.plans(at.Seed, ticket.Index)
	request := wire.Attempt{
		Commands: a.commands(at.Seed, plans, ticket.Index), Sweep: true, Offset: random.Float64(), Need: ticket.Need, Early: ticket.Early, Lane: ticket.Lane,
		Files: slices.Concat(c.Files, c.Left), Keep: c.Keep,
	}
	sl.spoiled = true // unless all goes well
	out, err := sl.Attempt(ctx, request, c.Lender)
	// Running it again would hide a failure. Among several processes, nobody can say whose it was.
	if errors.Is(err, workers.ErrOutOfMemory) && len(request.Commands) == 1 {
		out, err = wire.Outcome{Results: []wire.Result{{OOM: true, Signal: "killed"}}, Spent: err.Error()}, nil
	}
	if err != nil {
		return at, schedule.Usage{}, err
	}
	at.left, at.listed, at.dialed = out.Left, out.Listed, out.Dialed
	scripts := len(s.BeforeEach)
	if last := len(out.Results) - 1; last < scripts {
		return at, schedule.Usage{}, scriptError("before_each", s.BeforeEach[last], out.Results[last])
	}
	if len(out.Results) != len(request.Commands) {
		return at, schedule.Usage{}, errors.New("the worker left out a process")
	}
	if at.index, at.made = ticket.Index, a.countVisits(out.Results[scripts:], plans); len(at.made) > 0 {
		at.Pauses = at.made.String()
	}
	at.early = out.Results[scripts].Early
	var logged []int
	for i, process := range a.processes {
		r := out.Results[scripts+i]
		lacking, err := a.account(ctx, &at, process, r)
		if err != nil {
			return at, schedule.Usage{}, err
		}
		if lacking || len(a.processes) == 1 {
			logged = append(logged, i)
		}
	}
	a.findUnproved(&at.Attempt)
	failed, _ := at.Failures()
	if failed || at.Hollow() {
		for _, i := range logged {
			at.Log += s.shownLog(a.logOf(a.processes[i], out.Results[scripts+i]))
		}
	}
	if failed && !a.Host && !sl.copied && crossDevice().MatchString(at.Log) {
		a.project.renames.Store(true)
		return at, schedule.Usage{}, errors.New("the workspace is an overlay, where a folder cannot be renamed")
	}
	if s.maskNames(&at.Attempt, a.project); s.searching {
		s.withhold(&at.Attempt, c.Borrows())
	}
	sl.spoiled = out.Spent != ""
	return at, schedule.Usage{Cost: at.cost(), Failed: failed, Spent: out.Spent != ""}, nil
}

func (at attempt) cost() schedule.Cost {
	cost := schedule.Cost{Wall: at.Wall, CPU: at.CPU, Memory: at.MaxRSS}
	if at.Throttled == 0 { // some kernels count time spent throttled as a wait for a core, and it is no rest either
		cost.Early, cost.Queued, cost.RestFrom, cost.RestTo = at.early, at.Queued, at.RestFrom, at.RestTo
	}
	return cost
}

func (a *arm) commands(seed int64, plans map[string]profiles.Plan, index int) (commands []wire.Command) {
	for _, line := range a.session.BeforeEach {
		c := a.session.script(line, a.build.snapshot.Layout)
		c.Timeout = firstTimeout
		commands = append(commands, c)
	}
	seeded := func(words []string) []string {
		return replaced(words, plugins.SeedPlaceholder, strconv.FormatInt(seed, 10))
	}
	for _, p := range a.processes {
		c := wire.Command{
			Argv: seeded(p.Argv), Dir: p.Dir, Env: slices.Concat(loanEnv(a.condition), seeded(p.Env)), Collect: p.Collect,
			DumpSignal: p.DumpSignal, Marker: p.Marker,
		}
		if c.Timeout, _ = a.timeout(p.Unit); a.condition.Patience > 0 {
			c.Timeout, c.DumpSignal = a.condition.Patience, 0
		}
		a.pause(&c, p, plans, index)
		commands = append(commands, c)
	}
	return commands
}

func replaced(words []string, placeholder, with string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, placeholder, with)
	}
	return words
}

// account adds one process to an attempt, and reports whether it failed or lacks a receipt.
func (a *arm) account(ctx context.Context, at *attempt, process plugins.Process, r wire.Result) (lacking bool, err error) {
	if r.StartErr != "" {
		return false, fmt.Errorf("start the tests of %s: %s", process.Unit, r.StartErr)
	}
	if err := harnessFault(r); err != nil {
		return false, err
	}
	output := plugins.Output{Context: process.Context, Result: resultOf(r), All: a.surveying}
	switch {
	case r.OOM:
		output.Stopped = plugins.KindOOM
	case r.TimedOut:
		output.Stopped = plugins.KindHang
	}
	report, err := a.project.driver.Parse(ctx, output)
	if err != nil {
		return false, err
	}
	if at.observed == nil {
		at.observed = maps.Clone(report.Observed)
	}
	at.Units = append(at.Units, process.Unit)
	if r.Rest.Length() > at.RestTo-at.RestFrom {
		at.RestFrom, at.RestTo = at.Wall+r.Rest.From, at.Wall+r.Rest.To
	}
	at.Wall, at.CPU, at.Queued, at.MaxRSS = at.Wall+r.Wall, at.CPU+r.CPU, at.Queued+r.Queued, max(at.MaxRSS, r.MaxRSS)
	at.Periods, at.Throttled = at.Periods+r.Periods, at.Throttled+r.Throttled

	seen, failed := map[string]bool{}, false
	for _, c := range report.Cases {
		seen[c.Test], failed = true, failed || c.Kind != ""
		receipt := a.session.receipt(process.Unit, c, r.Log)
		if r.TimedOut && c.Kind == plugins.KindHang {
			_, meansHang := a.timeout(process.Unit)
			receipt.Unmatched = receipt.Unmatched || !meansHang
		}
		at.Cases = append(at.Cases, receipt)
	}
	if failed { // a failure may keep other tests from starting, and outranks their absence
		return true, nil
	}
	missing := slices.DeleteFunc(slices.Clone(process.Expect), func(test string) bool { return seen[test] })
	for _, why := range report.Unread {
		at.Unread = append(at.Unread, a.session.masker.Mask(strings.ReplaceAll(why, a.build.snapshot.Layout.Root+"/", "")))
	}
	at.Missing = append(at.Missing, missing...)
	if len(missing) == 0 && !r.Failed() {
		a.passed(process.Unit, r.Wall, slices.ContainsFunc(report.Cases, func(c plugins.Case) bool { return c.Status == plugins.Skipped }))
	}
	return len(missing)+len(report.Unread) > 0, nil
}

// receipt masks a case's text, and signs it if it is a failure.
func (s *session) receipt(unit string, c plugins.Case, log []byte) record.Case {
	unmatched := s.Match != nil && !s.Match.MatchString(c.Message) || s.wanted != nil && c.Kind != "" && !s.wanted(c, log)
	said := c.Message
	c.Message, c.Stack = s.masker.Mask(c.Message), ""
	for i, word := range c.Target {
		c.Target[i] = s.masker.MaskName(word)
	}
	r := record.Case{Case: c, Unit: unit}
	if c.Kind != "" {
		r.Signature = signature.Of(s.signer.MaskName(c.Test), c.Kind, c.Function, s.signer.Mask(said))
		r.Unmatched = unmatched
	}
	r.Message = s.strict.Mask(r.Message)
	return r
}

func (a *arm) logOf(process plugins.Process, r wire.Result) string {
	log := plugins.Unmarker(process.Markup).Replace(string(r.Log))
	if process.Marker != "" {
		parts := strings.Split(log, process.Marker)
		for i := 1; i < len(parts) && process.HideMarked; i++ {
			_, parts[i], _ = strings.Cut(parts[i], "\n")
		}
		log = strings.Join(parts, "")
	}
	if len(a.processes) > 1 {
		log = "[repro: output of " + process.Unit + "]\n" + log
	}
	if r.TimedOut {
		log += fmt.Sprintf("\n[repro: stopped at the time limit, after %s]\n", r.Wall.Round(1e6))
	}
	return log
}
