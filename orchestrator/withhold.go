package orchestrator

import (
	"cmp"
	"slices"
	"strings"

	"repro/orchestrator/record"
	"repro/plugins"
)

// withheld stands in for whatever an attempt said while it had the user's files or variables.
const withheld = "[repro: withheld, as this attempt had your files or variables]"

// maskNames hides values in the names of an attempt's tests. A subtest may be named after anything that its test read.
func (s *session) maskNames(at *record.Attempt, p *project) {
	masked := map[string]string{}
	for i := range at.Cases {
		c := &at.Cases[i]
		c.Test, c.Parent = s.masker.MaskName(c.Test), s.masker.MaskName(c.Parent)
		// Only what it adds to its parent's name can come from a value.
		own, isCase := strings.CutPrefix(c.Test, c.Parent)
		if c.Parent == "" || !isCase || slices.Contains(p.Tests, c.Test) {
			continue
		}
		name := c.Test
		c.Parent = cmp.Or(masked[c.Parent], c.Parent)
		if c.Test = c.Parent + s.strict.MaskName(own); c.Test != name {
			masked[name], c.Target = c.Test, nil
		}
	}
}

// withhold keeps what a lent attempt said out of the store. Signatures are hashes, and stay.
// So do the names of tests that are known from attempts which were lent nothing.
func (s *session) withhold(at *record.Attempt, lent bool) {
	if lent && at.Log != "" {
		at.Log = withheld
	}
	for i := range at.Cases {
		c := &at.Cases[i]
		if !lent {
			s.named.Store(c.Test, true)
			continue
		}
		if c.Status != plugins.Passed {
			c.Message = withheld
		}
		if _, known := s.named.Load(c.Test); !known && c.Parent != "" {
			c.Test, c.Parent, c.Target = withheld, withheld, nil
		}
	}
}
