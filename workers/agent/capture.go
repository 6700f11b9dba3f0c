package agent

import (
	"bytes"
	"fmt"
)

const (
	logEnd  = 64 << 10 // kept at each end of a command's output
	textEnd = 8 << 10  // kept at each end of the text between two marked lines
	lineEnd = 32 << 10 // kept at each end of a marked line
	maxText = 8 << 20  // past this a digest takes marked lines only
	maxKept = 64 << 20
)

// A capture keeps a bounded account of output of any length: both its ends as
// the log and, if that cuts anything, a digest that loses no marked line.
type capture struct {
	log    ends
	marker []byte

	digest  bounded
	text    ends
	line    ends // the marked line being read
	inLine  bool
	pending []byte // a tail that may be the start of a marker
}

func newCapture(marker string) *capture {
	return &capture{log: ends{size: logEnd}, marker: []byte(marker), text: ends{size: textEnd}, line: ends{size: lineEnd}, digest: bounded{limit: maxKept}}
}

func (c *capture) Write(p []byte) (int, error) {
	// Short output, the usual case, needs no digest, so none is begun until a cut is certain.
	if len(c.marker) > 0 && c.log.total+int64(len(p)) > 2*logEnd {
		if !c.log.cut() {
			c.feed(c.log.bytes())
		}
		c.feed(p)
	}
	c.log.add(p)
	return len(p), nil
}

func (c *capture) feed(p []byte) {
	if len(c.pending) > 0 {
		p, c.pending = append(c.pending, p...), nil
	}
	for len(p) > 0 {
		if c.inLine {
			part, rest, ended := bytes.Cut(p, []byte{'\n'})
			c.line.add(part)
			if p = rest; ended {
				c.endLine()
			}
			continue
		}
		i := bytes.Index(p, c.marker)
		if i < 0 {
			keep := max(0, len(p)-len(c.marker)+1)
			c.text.add(p[:keep])
			c.pending = bytes.Clone(p[keep:])
			return
		}
		c.text.add(p[:i])
		c.endText(false)
		p, c.inLine = p[i:], true
	}
}

func (c *capture) endLine() {
	// It stays one line, also with a note of what was left out.
	_, _ = c.digest.Write(append(bytes.ReplaceAll(c.line.bytes(), []byte{'\n'}, []byte{' '}), '\n'))
	c.line, c.inLine = ends{size: lineEnd}, false
}

// endText always keeps the last text, which is where a crash explains itself.
func (c *capture) endText(last bool) {
	if last || len(c.digest.data) < maxText {
		_, _ = c.digest.Write(c.text.bytes())
	}
	c.text = ends{size: textEnd}
}

func (c *capture) result() (log, digest []byte, overflow bool) {
	if c.log.cut() && len(c.marker) > 0 {
		if c.inLine {
			c.endLine()
		}
		c.text.add(c.pending)
		c.endText(true)
	}
	return c.log.bytes(), c.digest.data, c.digest.overflow
}

// ends keeps the first and the last size bytes of what it is given.
type ends struct {
	size       int
	total      int64
	head, tail []byte
}

func (e *ends) add(p []byte) {
	e.total += int64(len(p))
	n := min(len(p), e.size-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*e.size {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.size:]...)
	}
}

func (e *ends) cut() bool { return e.total > 2*int64(e.size) }

func (e *ends) bytes() []byte {
	out := bytes.Clone(e.head)
	if e.cut() {
		out = fmt.Appendf(out, "\n[repro: %d bytes left out]\n", e.total-2*int64(e.size))
	}
	return append(out, e.tail[max(0, len(e.tail)-e.size):]...)
}

// bounded keeps everything up to a limit, and notes whether that was all.
type bounded struct {
	limit    int
	data     []byte
	overflow bool
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.overflow = b.overflow || len(b.data)+len(p) > b.limit; !b.overflow {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}
