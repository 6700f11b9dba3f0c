package classfile

import (
	"encoding/binary"
	"iter"
)

// A reader consumes bytes. After a fault it gives zeros, so that callers check only once.
type reader struct {
	data   []byte
	end    int // where data ends within the class file
	pool   Pool
	failed *bool // shared with the readers of its attributes
}

func (r *reader) take(n int) []byte {
	if *r.failed = *r.failed || n < 0 || n > len(r.data); *r.failed {
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func number(data []byte) (n int) {
	for _, b := range data {
		n = n<<8 | int(b)
	}
	return n
}

func (r *reader) u1() int       { return number(r.take(1)) }
func (r *reader) u2() int       { return number(r.take(2)) }
func (r *reader) u4() int       { return number(r.take(4)) }
func (r *reader) text() string  { return r.pool.Text(r.u2()) }
func (r *reader) class() string { return r.pool.Class(r.u2()) }

func (r *reader) offset() int { return r.end - len(r.data) }

func signed(data []byte) int { return int(int32(binary.BigEndian.Uint32(data))) }

// count reads the length of a table, and yields once for each entry until a fault.
func (r *reader) count() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range r.u2() {
			if *r.failed || !yield(i) {
				return
			}
		}
	}
}

// attributes yields the name and body of each in a table.
func (r *reader) attributes() iter.Seq2[string, *reader] {
	return func(yield func(string, *reader) bool) {
		for range r.count() {
			name, body := r.text(), r.take(r.u4())
			if !yield(name, &reader{body, r.offset(), r.pool, r.failed}) {
				return
			}
		}
	}
}
