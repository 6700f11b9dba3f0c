package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"repro/orchestrator/record"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
)

// A technique is one way to make a test fail.
type technique struct {
	changes []*change
	// fill is the number of attempts after which it has had its chance.
	fill int
	// steady is set if it acts in every attempt or in none, so that more than its fill tells nothing.
	steady bool
	// weight is its share of the time, and late keeps one that is dear to build until the others have had theirs.
	weight float64
	late   bool

	vetted, noted bool
	attempts      int
	spent         time.Duration
}

const (
	// steadyFill leaves room for a setting that only makes a failure likely.
	steadyFill = 3
	// shuffleFill misses a polluter that acts half the time, in half the orders, once in ten million hunts.
	shuffleFill = 56
	// chanceFill shows one failure in a hundred, 19 times in 20.
	chanceFill = 300
	// siteFill attempts for each site that is reached give it its turns at the longest pause, also beside a second one.
	siteFill, mostPausing = 20, 5000
	// roughFill is for starvation and repeats, each of whose attempts takes long.
	roughFill = 20
	// likeliest is the weight of the finest kind of pause on offer.
	likeliest = 12
	// exploring is the share of the budget that goes to finding a failure. The rest is for its cause.
	exploring = 0.75
)

// portfolio lists the techniques, the likeliest first.
func (h *hunter) portfolio(ctx context.Context) (list []*technique, err error) {
	add := func(fill int, sets ...[]*change) {
		for _, set := range sets {
			list = append(list, &technique{changes: set, fill: fill, steady: fill == steadyFill, weight: 1})
		}
	}
	add(chanceFill, nil)
	add(chanceFill, h.given()...)
	// Before repeats, which meet the same files.
	left, err := h.leftBehind(ctx)
	if len(left) > 0 {
		add(steadyFill, left)
	}
	rounds := h.rounds(ctx)
	if h.varies("repeat") {
		add(steadyFill, []*change{setting("repeat", "2")})
		if rounds != nil && h.clean.Attempts[0].Wall > dearStart {
			add(1, []*change{rounds})
		}
	}
	if h.varies("scope") && h.Test != "" {
		add(steadyFill, []*change{h.neighbours(0)})
	}
	if h.varies("order") && h.Seed != 0 {
		add(steadyFill, []*change{h.neighbours(h.Seed)})
	}
	if h.varies("order") {
		add(shuffleFill, []*change{h.shuffled()})
	}
	add(steadyFill, tellingSets()...)
	add(steadyFill, h.images()...)
	return append(list, h.timings(rounds)...), err
}

// timings lists the techniques that only shift who runs when.
func (h *hunter) timings(repeat *change) (list []*technique) {
	add := func(fill int, weight float64, changes ...*change) {
		if kind := changes[0].kind; kind == "cpus" || h.varies(kind) {
			list = append(list, &technique{changes: changes, fill: fill, weight: weight, late: changes[0].kind == "race"})
		}
	}
	add(chanceFill, likeliest, randomPauses(profiles.Delay))
	if h.varies(profiles.Delay) {
		if h.varies("repeat") && h.startsSlowly() {
			add(chanceFill/2, likeliest/2, randomPauses(profiles.Delay), warmed())
		}
		add(chanceFill/2, 2, randomPauses(profiles.Stall))
	} else {
		add(chanceFill/2, likeliest, randomPauses(profiles.Stall))
	}
	add(roughFill, 0.5, setting("cpus", "0.5"))
	add(roughFill, 0.5, setting("cpus", "0.1"))
	add(5*roughFill, 1, setting("threads", "16"))
	if repeat != nil {
		add(roughFill, 1, repeat)
		add(roughFill, 1, repeat, setting("cores", "1"))
	}
	add(roughFill, 1, setting("race", "true"))
	return list
}

// rounds repeats a test for a second, or as long as its runtime takes to start. It is nil for a test that is long itself.
func (h *hunter) rounds(ctx context.Context) *change {
	if len(h.clean.Attempts) == 0 || h.Test == "" || !h.varies("repeat") {
		return nil
	}
	first := h.clean.Attempts[0]
	round := first.Wall - first.CPU // if the start is most of its computing
	if first.Wall > dearStart {     // where a wrong guess is dear too
		twice, _ := h.try(ctx, h.base.with(setting("repeat", "2")), 1, nil)
		if len(twice.Attempts) == 0 {
			return nil
		}
		round = twice.Attempts[0].Wall - first.Wall
	}
	if round = max(round, first.Wall/20, 5*time.Millisecond); round > 3*time.Second {
		return nil
	}
	return setting("repeat", fmt.Sprint(min(max(int(max(time.Second, first.Wall)/round), 3), 200)))
}

// explore gives the techniques their shares of time, until one makes the target fail.
func (h *hunter) explore(ctx context.Context) (found []sighting, err error) {
	h.Say("no failure yet; trying other settings, orders and timings")
	share, cancel := shareOf(ctx, exploring)
	defer cancel()
	began := time.Now()
	deadline, _ := share.Deadline()
	list, err := h.portfolio(share)
	for err == nil && len(found) == 0 {
		t := h.next(list, time.Until(deadline) < time.Since(began)/2)
		if t == nil {
			break
		}
		var b Batch
		if b, err = h.turn(share, t, func(a Attempt) bool { _, matched := a.Failures(); return matched }); len(b.Attempts) > 0 {
			found = h.sightings(t.changes, h.ownFailures(t, b))
		}
	}
	if errors.Is(err, ErrBudget) {
		err = nil
	}
	if len(found) == 0 && err == nil {
		h.Note(tried(list))
	}
	return found, err
}

// ownFailures drops the attempts in which another test, which only the hunt had brought in, ended the target's process.
func (h *hunter) ownFailures(t *technique, b Batch) Batch {
	if h.Test == "" || h.base.with(t.changes...).Profile.Scope != profiles.ScopePackage || h.base.Profile.Scope == profiles.ScopePackage {
		return b
	}
	b.Attempts = slices.DeleteFunc(slices.Clone(b.Attempts), func(a Attempt) bool {
		failed := slices.DeleteFunc(slices.Clone(a.Cases), func(c record.Case) bool { return c.Signature == "" })
		if len(failed) == 0 || slices.ContainsFunc(failed, func(c record.Case) bool { return c.Test != c.Unit }) {
			return false
		}
		if !t.noted {
			why, _, _ := strings.Cut(failed[0].Message, "\n")
			h.Note(fmt.Sprintf("%s failed %s, outside %s, which is no finding of this hunt: %s", failed[0].Unit, phrases(t.changes), h.Test, why))
		}
		t.noted = true
		return true
	})
	return b
}

// next returns the technique that is furthest behind its share of time, of those that have not had their fill.
func (h *hunter) next(list []*technique, late bool) *technique {
	late = late || !slices.ContainsFunc(list, func(t *technique) bool { return !t.late && t.attempts < t.fill })
	hungry := slices.DeleteFunc(slices.Clone(list), func(t *technique) bool {
		return t.late && !late || t.attempts >= t.fill && (t.steady || !h.Thorough || t.fill == 0)
	})
	if len(hungry) == 0 {
		return nil
	}
	if plain := list[0]; plain.fill > 0 && hungry[0] != plain { // it goes on for as long as any other does
		hungry = append(hungry, plain)
	}
	return slices.MinFunc(hungry, func(a, b *technique) int { return cmp.Compare(a.spent.Seconds()/a.weight, b.spent.Seconds()/b.weight) })
}

// turn runs a technique for about as long as it has run so far, so that early turns are short and later ones efficient.
func (h *hunter) turn(ctx context.Context, t *technique, until func(Attempt) bool) (b Batch, err error) {
	const longest = 2 * time.Second
	count := 1
	if t.attempts > 0 {
		count = max(1, min(4*t.attempts, int(time.Duration(t.attempts)*longest/max(t.spent, 1))))
	}
	if t.attempts < t.fill {
		count = min(count, t.fill-t.attempts)
	}
	if !t.vetted && len(t.changes) > 0 {
		if t.changes, err = h.usable(ctx, t.changes); err != nil || len(t.changes) == 0 {
			t.fill = 0
			return b, err
		}
	}
	if !t.vetted && len(t.changes) > 0 && t.changes[0].name == profiles.PausesRandom {
		if ok, err := h.bearsPauses(ctx, t.changes[0].kind); !ok {
			t.fill = 0
			return b, err
		}
		count = 8
	}
	t.vetted = true
	began := time.Now()
	o := Order{Condition: h.base.with(t.changes...), Count: count, Check: record.Search, Until: until}
	if len(t.changes) == 0 {
		o.Check, o.Name, o.Hasty = "", h.base.Profile.Name, true
	}
	b, err = h.one(ctx, o)
	if err == nil && len(h.sightings(nil, b)) > 0 {
		var minds bool
		if minds, err = h.mindsAbsentLocale(ctx, t.changes, b); minds {
			h.Note("Locales that the worker lacks were not tried, as the test fails under any of those.")
			t.changes = slices.DeleteFunc(t.changes, func(c *change) bool { return c.kind == "locale" })
			return Batch{}, err
		}
	}
	if t.attempts, t.spent = t.attempts+len(b.Attempts), t.spent+time.Since(began); len(b.Attempts) == 0 && err == nil {
		t.fill = 0
	}
	if slices.ContainsFunc(b.Attempts, overlong) {
		h.Note("An attempt " + phrases(t.changes) + " took too long for the budget.")
		t.fill = 0
	}
	if b.Census != nil && t.fill > 0 && t.weight == likeliest {
		t.fill = min(max(t.fill, siteFill*len(b.Census.Reached())), mostPausing)
	}
	if len(t.changes) == 0 {
		h.clean.Attempts = append(h.clean.Attempts, b.Attempts...)
	}
	return b, err
}

// overlong reports whether an attempt was ended only to spare the budget, or hung in a way that is not wanted.
func overlong(a Attempt) bool {
	return slices.ContainsFunc(a.Cases, func(c record.Case) bool { return c.Kind == plugins.KindHang && c.Unmatched && a.Wall > 10*time.Second })
}

// tried says what each technique came to.
func tried(list []*technique) string {
	var parts, unreached []string
	for _, t := range list {
		what := cmp.Or(phrases(t.changes), "with nothing changed")
		if len(t.changes) > 0 && t.changes[0].kind == verdict.Leftover {
			what = "after an earlier run"
		}
		if t.attempts > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t.attempts, what))
		} else if t.fill > 0 {
			unreached = append(unreached, what)
		}
	}
	text := "Attempts tried: " + cmp.Or(strings.Join(parts, "; "), "none") + "."
	if len(unreached) > 0 {
		text += " The budget left none " + strings.Join(unreached, "; ") + "."
	}
	return text
}
