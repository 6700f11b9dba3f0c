package hunt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/profiles"
)

// telling lists values that expose the usual assumptions. Those of one row are tried together.
var telling = [][][2]string{
	// A day ahead of UTC; a decimal comma; files that only their owner can read.
	{{"timezone", "Pacific/Kiritimati"}, {"locale", "de_DE.UTF-8"}, {"umask", "077"}},
	// Far west, with daylight time; a dotless i; files that a group can write.
	{{"timezone", "America/Los_Angeles"}, {"locale", "tr_TR.UTF-8"}, {"umask", "002"}},
	// Half an hour of daylight time, in the southern summer; wide characters; less memory than any hosted runner.
	{{"timezone", "Australia/Lord_Howe"}, {"locale", "ja_JP.UTF-8"}, {"memory", "1g"}},
	{{"timezone", "Europe/Berlin"}, {"locale", "C"}, {"umask", "000"}},
	{{"timezone", "Pacific/Pago_Pago"}},
	// These stand alone, since tests often skip themselves under them.
	{{"user", profiles.UserRoot}},
	{{"cores", "1"}},
}

// absentLocale is one that no system has. A test that minds that cannot be judged under another that is not installed.
const absentLocale = "en_ZZ.UTF-8"

func isTiming(kind string) bool {
	f, _ := profiles.Lookup(kind)
	return f.Timing
}

// tellingSets returns the rows of telling as changes.
func tellingSets() (sets [][]*change) {
	for _, row := range telling {
		var set []*change
		for _, pair := range row {
			set = append(set, setting(pair[0], pair[1]))
		}
		sets = append(sets, set)
	}
	return sets
}

// usable returns the changes that a worker can bring about, and notes the others.
func (h *hunter) usable(ctx context.Context, changes []*change) ([]*change, error) {
	b, err := h.try(ctx, h.base.with(changes...), 0, nil)
	switch {
	case err != nil || b.Unusable == "":
		return changes, err
	case len(changes) == 1:
		reason, _, _ := strings.Cut(b.Unusable, "\n")
		h.Note(fmt.Sprintf("Not tried %s: %s.", changes[0].phrase, reason))
		return nil, nil
	}
	var kept []*change
	for _, c := range changes {
		one, err := h.usable(ctx, []*change{c})
		if err != nil {
			return nil, err
		}
		kept = append(kept, one...)
	}
	return kept, nil
}

// mindsAbsentLocale reports whether a set's locale is not installed, and the test fails for that alone.
func (h *hunter) mindsAbsentLocale(ctx context.Context, set []*change, b Batch) (bool, error) {
	if b.Observed.Locale != "" || !slices.ContainsFunc(set, func(c *change) bool { return c.kind == "locale" }) {
		return false, nil
	}
	control, err := h.try(ctx, h.base.with(setting("locale", absentLocale)), 1, nil)
	return len(h.sightings(nil, control)) > 0, err
}

// eachSetting tries the telling values one by one, since each could undo what another mends.
func (h *hunter) eachSetting(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
	h.Say("trying other time zones, locales, umasks, users and cores")
	var sets [][]*change
	for _, c := range append(slices.Concat(tellingSets()...), setting("locale", "en_US.UTF-8"), setting("timezone", "America/New_York")) {
		sets = append(sets, []*change{c})
	}
	return h.showing(ctx, shows, append(sets, h.given()...)...)
}

// given returns how each of the user's profiles differs from the base.
func (h *hunter) given() (sets [][]*change) {
	for _, p := range h.Profiles {
		var set []*change
		for _, f := range p.Diff(h.base.Profile) {
			switch value := f.Get(p); {
			case value == f.Get(profiles.Base()) || f.Name == "scope" && p.Order == profiles.OrderShuffle:
			case f.Name == "order":
				set = append(set, h.shuffled())
			case f.Name == "scope":
				set = append(set, h.neighbours(0))
			case value == profiles.PausesRandom:
				set = append(set, randomPauses(f.Name))
			case f.Accumulates:
				for name, value := range p.Env {
					c := setting(f.Name, name+"="+value)
					c.name, c.phrase = name, "with the variable "+name
					set = append(set, c)
				}
			default:
				set = append(set, setting(f.Name, value))
			}
		}
		if len(set) > 0 {
			sets = append(sets, set)
		}
	}
	return sets
}

// images returns a change to each other image that is at hand.
func (h *hunter) images() (sets [][]*change) {
	for _, pair := range h.Images {
		c := setting(pair[0], pair[1])
		if pair[0] == "libc" {
			c.apply = func(c *Condition) { c.Profile.Image, c.Profile.Libc = "", pair[1] }
		}
		sets = append(sets, []*change{c})
	}
	return sets
}

// otherSystems tries the other images and, if its C library is of another family, the host's system.
func (h *hunter) otherSystems(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
	family := func(o record.Observed) string { return strings.Fields(o.Libc + " none")[0] }
	sets, here, there := h.images(), family(h.clean.Observed), family(h.host.Observed)
	if h.Machine != nil && h.clean.Observed.Image != "" && here != there && here != "none" && there != "none" {
		sets = append(sets, []*change{{kind: "libc", name: there, phrase: "with the host's " + there, apply: func(c *Condition) { c.HostSystem = true }}})
	}
	found, err := h.showing(ctx, shows, sets...)
	if len(found) == 1 && found[0].kind == "libc" && here != "none" && !slices.ContainsFunc(h.clean.Attempts, shows) && len(h.sightings(nil, h.clean)) > 0 {
		found[0].name, found[0].phrase = here, found[0].phrase+", and not with "+here // the one at fault
	}
	return found, err
}
