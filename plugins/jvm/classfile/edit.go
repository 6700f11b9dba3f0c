package classfile

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
)

// An Editor adds calls of one static method, which takes a long and returns nothing, to a class.
// Such a call leaves the stack and the locals as they were, so only offsets change.
type Editor struct {
	class     *Class
	constants []byte // to follow the class's own
	count     int    // of places in the pool
	callee    int
	codes     map[int]edited // by Method.codeAt
}

type edited struct {
	size int // of the old body
	body []byte
}

const callSize = 6

// Edit returns an editor, whose calls go to a method with an ASCII name.
func (c *Class) Edit(class, method string) *Editor {
	e := &Editor{class: c, count: len(c.Pool), codes: map[int]edited{}}
	text := func(s string) int { return e.constant(TagUTF8, append(u2s(len(s)), s...)) }
	owner := e.constant(TagClass, u2s(text(strings.ReplaceAll(class, ".", "/"))))
	e.callee = e.constant(TagMethod, u2s(owner, e.constant(TagNameAndType, u2s(text(method), text("(J)V")))))
	return e
}

func (e *Editor) constant(tag Tag, data []byte) (index int) {
	index, e.constants = e.count, append(append(e.constants, byte(tag)), data...)
	if e.count++; tag == TagLong {
		e.count++
	}
	return index
}

func u2s(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.BigEndian.AppendUint16(data, uint16(v))
	}
	return data
}

func sized(body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

// Insert puts a call with each argument before the instruction at its offset, also for the jumps that lead there.
// It changes nothing, and returns false, if the method is malformed or the result would exceed a limit of the format.
func (e *Editor) Insert(m Method, arguments map[int]uint64) bool {
	list, before := m.Instructions(e.class.Pool), *e
	r := reader{data: m.Code, pool: e.class.Pool, failed: new(bool)}
	stack, locals := r.u2()+2, r.u2()
	moved := newLayout(list, len(r.take(r.u4())), arguments, r.failed)
	var code []byte
	for _, in := range list {
		if argument, ok := arguments[in.At]; ok {
			index := e.constant(TagLong, binary.BigEndian.AppendUint64(nil, argument))
			code = append(code, slices.Concat([]byte{byte(Ldc2W)}, u2s(index), []byte{byte(InvokeStatic)}, u2s(e.callee))...)
		}
		code = moved.appendInstruction(code, in)
	}
	body := slices.Concat(u2s(stack, locals), sized(code), moved.tables(&r))
	if *r.failed || len(list) == 0 || max(stack, len(code), e.count) > math.MaxUint16 {
		*e = before
		return false
	}
	e.codes[m.codeAt] = edited{len(m.Code), body}
	return true
}

// Bytes returns the class file, or nil if no call was inserted.
func (e *Editor) Bytes() []byte {
	if len(e.codes) == 0 {
		return nil
	}
	old, done := e.class.data, e.class.poolEnd
	data := slices.Concat(old[:8], u2s(e.count), old[10:done], e.constants)
	for _, at := range slices.Sorted(maps.Keys(e.codes)) {
		data = append(append(data, old[done:at-4]...), sized(e.codes[at].body)...)
		done = at + e.codes[at].size
	}
	return append(data, old[done:]...)
}
