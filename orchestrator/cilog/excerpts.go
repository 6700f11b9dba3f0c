package cilog

import (
	"strings"

	"repro/plugins"
)

// excerpts collects the stretches of one job's output. Lines are numbered from 1.
type excerpts struct {
	*scanner
	lists  []list
	recent [plugins.LinesBefore][]byte // by number, modulo its length
	lines  int
	gone   int // the last line that no stretch may reach back to
	until  int // the last line that any list wants
	signed bool
}

// A list is the state of one list of signs.
type list struct {
	done        []string
	open        strings.Builder
	last, until int // the last line that it has, and that it wants
	size        int // what it has of scanner.used
	full        bool
}

func (e *excerpts) add(line []byte, hits []hit) {
	e.lines++
	for _, h := range hits {
		if h.kind != aSign {
			continue
		}
		l := &e.lists[h.index]
		from := max(e.lines-plugins.LinesBefore, e.gone+1, l.last+1)
		if from > l.last+1 {
			l.close()
		}
		for n := from; n < e.lines && !l.full; n++ {
			e.keep(h.index, e.recent[n%len(e.recent)])
		}
		l.until = e.lines + plugins.LinesAfter
		e.until, e.signed = l.until, true
	}
	if e.lines <= e.until {
		for i := range e.lists {
			if l := &e.lists[i]; e.lines <= l.until {
				l.last = e.lines
				e.keep(i, line)
			}
		}
	}
	e.remember(line)
}

func (e *excerpts) keep(i int, line []byte) {
	l := &e.lists[i]
	if l.full || e.used[i]+len(line) >= maxExcerpts {
		l.full, e.cut = true, true
		return
	}
	if l.open.Len() > maxExcerpts/16 { // one allocation, where growing by steps would leave several times the size as garbage
		l.open.Grow(maxExcerpts - e.used[i])
	}
	l.open.Write(line)
	l.open.WriteByte('\n')
	l.size, e.used[i] = l.size+len(line)+1, e.used[i]+len(line)+1
}

func (e *excerpts) remember(line []byte) {
	slot := &e.recent[e.lines%len(e.recent)]
	e.held -= cap(*slot)
	*slot = append((*slot)[:0], line...)
	if e.held += cap(*slot); e.held > maxHeld {
		for _, j := range e.jobs {
			if &j.excerpts != e {
				j.excerpts.forget()
			}
		}
	}
}

func (e *excerpts) forget() {
	for i, line := range e.recent {
		e.held, e.recent[i] = e.held-cap(line), nil
	}
	e.gone = e.lines
}

// divide ends every stretch: what follows is the output of another step.
func (e *excerpts) divide() {
	for i := range e.lists {
		e.lists[i].close()
		e.lists[i].until = 0
	}
	e.gone = e.lines
}

// yield moves the excerpts of a job that did not fail to the spare room, so that they do not crowd out those of one that does.
func (e *excerpts) yield() {
	for i := range e.lists {
		l := &e.lists[i]
		if l.size > 0 && e.spare[i]+l.size > maxExcerpts {
			l.done, e.cut = nil, true
		} else {
			e.spare[i] += l.size
		}
		e.used[i], l.size = e.used[i]-l.size, 0
	}
}

func (l *list) close() {
	if l.open.Len() > 0 {
		text := l.open.String()
		if l.open.Cap() > 2*len(text) {
			text = strings.Clone(text)
		}
		l.done = append(l.done, strings.ToValidUTF8(text, "?"))
		l.open.Reset()
	}
}
