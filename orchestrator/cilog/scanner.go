package cilog

import (
	"cmp"
	"slices"

	"repro/plugins"
)

// A scanner holds what the jobs of one input share.
type scanner struct {
	*matcher
	jobs []*job
	// For each list of signs, used is the size of the excerpts of jobs that have failed or still may, and spare that of the rest.
	used, spare []int
	held        int // the size of all jobs' recent lines
	cut         bool

	reported     []plugins.Reported
	reportedSize int
}

func newScanner(signs [][]string) *scanner {
	var words []word
	for i, list := range signs {
		for _, sign := range list {
			words = append(words, word{sign, hit{aSign, i}})
		}
	}
	for i, rule := range factRules {
		words = append(words, word{rule.key, hit{aFact, i}})
	}
	for i, rule := range troubleRules {
		for _, key := range rule.keys {
			words = append(words, word{key, hit{aTrouble, i}})
		}
	}
	for _, key := range retryKeys {
		words = append(words, word{key, hit{kind: aRetry}})
	}
	for _, key := range resultKeys {
		words = append(words, word{key, hit{kind: aResult}})
	}
	return &scanner{matcher: newMatcher(words), used: make([]int, len(signs)), spare: make([]int, len(signs))}
}

func (s *scanner) newJob() *job {
	j := &job{scanner: s, excerpts: excerpts{scanner: s, lists: make([]list, len(s.used))}, clockGap: 2}
	s.jobs = append(s.jobs, j)
	return j
}

func (s *scanner) result() Log {
	for _, j := range s.jobs {
		j.end()
	}
	slices.SortStableFunc(s.jobs, func(a, b *job) int { return cmp.Compare(b.weight(), a.weight()) })
	log := Log{Excerpts: make([][]string, len(s.used)), Reported: s.reported, Facts: s.jobs[0].facts.result()}
	log.Trouble, log.Why, log.Cut = s.jobs[0].trouble.kept.line, s.jobs[0].trouble.kept.why, s.cut
	for i := range log.Excerpts {
		size := 0
		for _, j := range s.jobs {
			for _, stretch := range j.excerpts.lists[i].done {
				if size < maxExcerpts {
					log.Excerpts[i] = append(log.Excerpts[i], stretch)
				} else {
					log.Cut = true
				}
				size += len(stretch)
			}
		}
	}
	return log
}

// weight orders jobs by how surely each is the one that turned the run red. A failure often cancels the other jobs.
func (j *job) weight() (w int) {
	for _, weighs := range []bool{
		j.trouble.failed && j.trouble.kept.why != cancelled, j.trouble.failed, j.excerpts.signed, j.trouble.kept.line != "", j.excerpts.lines > 0,
	} {
		if w *= 2; weighs {
			w++
		}
	}
	return w
}
