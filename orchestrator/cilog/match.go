package cilog

import "slices"

// A hit says what a word stands for: a list of signs, or a rule.
type hit struct{ kind, index int }

const (
	aSign = iota // the only kind whose letter case counts
	aFact
	aTrouble
	aRetry
	aResult
)

type word struct {
	text string
	hit
}

// A matcher finds any number of words in one pass over a line (Aho–Corasick), and allocates nothing.
type matcher struct {
	// next has a row of 256 for each state. It holds the offset of the next row, negated if words end there.
	next []int32
	ends [][]word
	hits []hit
}

func newMatcher(words []word) *matcher {
	states := 1
	for _, w := range words {
		states += len(w.text)
	}
	m := &matcher{next: make([]int32, 256, 256*states), ends: make([][]word, 1, states)}
	for _, w := range words {
		row := int32(0)
		for _, c := range []byte(w.text) {
			at := row + int32(lower(c))
			if m.next[at] == 0 {
				m.next[at] = int32(len(m.next))
				m.next, m.ends = m.next[:len(m.next)+256], append(m.ends, nil)
			}
			row = m.next[at]
		}
		if row != 0 {
			m.ends[row/256] = append(m.ends[row/256], w)
		}
	}
	suffix := make([]int32, len(m.ends)) // the row of each state's longest proper suffix
	for queue := []int32{0}; len(queue) > 0; queue = queue[1:] {
		row := queue[0]
		for c := range int32(256) {
			child, fallback := m.next[row+c], m.next[suffix[row/256]+c]
			if child == 0 {
				m.next[row+c] = fallback
				continue
			}
			if queue = append(queue, child); row != 0 {
				suffix[child/256], m.ends[child/256] = fallback, append(m.ends[child/256], m.ends[fallback/256]...)
			}
		}
	}
	for at, row := range m.next {
		if len(m.ends[row/256]) > 0 {
			m.next[at] = -row
		}
	}
	for row := range slices.Chunk(m.next, 256) {
		copy(row['A':'Z'+1], row['a':])
	}
	return m
}

// find returns each hit in a line once. The result lasts until the next call.
func (m *matcher) find(line []byte) []hit {
	m.hits = m.hits[:0]
	next, row := m.next, 0
	for i, c := range line {
		if row = int(next[row+int(c)]); row < 0 {
			row = -row
			m.note(line[:i+1], m.ends[row/256])
		}
	}
	return m.hits
}

func (m *matcher) note(upTo []byte, words []word) {
	for _, w := range words {
		if (w.kind != aSign || string(upTo[len(upTo)-len(w.text):]) == w.text) && !slices.Contains(m.hits, w.hit) {
			m.hits = append(m.hits, w.hit)
		}
	}
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
