package profiles

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"repro/lazy"
)

// The factors that inject pauses.
const (
	Stall = "stall"
	Delay = "delay"
)

// Their settings, beside a Plan.
const (
	PausesOff = "off"
	// PausesIdle traces or instruments, and makes no pause. It is the control.
	PausesIdle = "idle"
	// PausesRandom draws a plan for each attempt.
	PausesRandom = "random"
)

// maxPauses is more than any search draws.
const maxPauses = 200

// A Pause holds the thread that reaches a site. Visits count from 1, and anew for each test.
type Pause struct {
	// Site is a group, such as a function or a thread, a slash, and a place in it.
	Site string
	// From and To are the first and last visit that pause. A To of 0 means all further ones.
	From, To int
	Length   time.Duration
}

// A Plan is the pauses of an attempt.
type Plan []Pause

// Group returns the part of a site's name that its neighbours share.
func Group(site string) string {
	group, _, _ := strings.Cut(site, "/")
	return group
}

// Covers reports whether a visit pauses.
func (p Pause) Covers(visit int) bool { return visit >= p.From && (p.To == 0 || visit <= p.To) }

func (p Pause) String() string {
	visits := fmt.Sprintf("@%d-%d", p.From, p.To)
	switch {
	case p.To == 0 && p.From == 1:
		visits = ""
	case p.To == 0:
		visits = fmt.Sprintf("@%d-", p.From)
	case p.To == p.From:
		visits = fmt.Sprint("@", p.From)
	}
	return p.Site + visits + "=" + strings.Replace(p.Length.String(), "µ", "u", 1)
}

func (plan Plan) String() string {
	parts := make([]string, len(plan))
	for i, p := range plan {
		parts[i] = p.String()
	}
	return cmp.Or(strings.Join(parts, "+"), PausesIdle)
}

var pausePattern = lazy.MustCompile(`^([\w.$-]+/[\w-]+)(?:@([1-9]\d{0,8})(-([1-9]\d{0,8})?)?)?=(.+)$`)

// ParsePlan reads a plan's written form. The other settings of its factor give an empty one.
func ParsePlan(text string) (plan Plan, err error) {
	if text == "" || text == PausesIdle || text == PausesRandom {
		return nil, nil
	}
	for part := range strings.SplitSeq(text, "+") {
		m := pausePattern().FindStringSubmatch(strings.TrimSpace(part))
		if m == nil || len(plan) == maxPauses {
			return nil, fmt.Errorf("%.80q is not off, idle, random, or up to %d pauses like SITE=3ms+SITE@2=1ms", part, maxPauses)
		}
		p := Pause{Site: m[1], From: 1}
		if m[2] != "" {
			p.From, _ = strconv.Atoi(m[2])
			if p.To, _ = strconv.Atoi(m[4]); m[3] == "" {
				p.To = p.From
			}
		}
		if p.Length, err = time.ParseDuration(m[5]); err != nil || p.Length <= 0 || !p.Covers(p.From) {
			return nil, fmt.Errorf("%.80q lacks a length such as 3ms, or has no visit", part)
		}
		plan = append(plan, p)
	}
	return plan, nil
}

func pausing(name, help string, at func(*Profile) *string) Factor {
	parse := func(value string) (string, error) {
		switch word := strings.ToLower(value); word {
		case PausesOff:
			return "", nil
		case PausesIdle, PausesRandom:
			return word, nil
		}
		plan, err := ParsePlan(cmp.Or(value, " "))
		return plan.String(), err
	}
	return timing(field(name, help+": off, idle, random, or the pauses of a recipe", at, parse, func(value string) string { return cmp.Or(value, PausesOff) }))
}

// Pausing returns the profile's setting of stall or delay, which is empty for off.
func (p Profile) Pausing(factor string) string {
	if factor == Stall {
		return p.Stall
	}
	return p.Delay
}
