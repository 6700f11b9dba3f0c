package classfile

import (
	"encoding/binary"
	"slices"
)

// A layout says where a method's instructions move to, and rewrites all that refers to them.
type layout struct {
	// entries is where control arrives: at the inserted call, if the instruction has one. It also has the code's end.
	entries, own map[int]int
	failed       *bool
}

func newLayout(list []Instruction, size int, calls map[int]uint64, failed *bool) layout {
	l, at := layout{map[int]int{}, map[int]int{}, failed}, 0
	for _, in := range list {
		l.entries[in.At] = at
		if _, ok := calls[in.At]; ok {
			at += callSize
		}
		if l.own[in.At] = at; in.Op.switches() {
			at += padding(at)
		}
		at += 1 + len(in.operands)
	}
	l.entries[size] = at
	return l
}

func (l layout) entry(old int) int {
	at, ok := l.entries[old]
	*l.failed = *l.failed || !ok
	return at
}

func (l layout) appendInstruction(code []byte, in Instruction) []byte {
	at := len(code)
	if code = append(code, byte(in.Op)); in.Op.switches() {
		code = append(code, make([]byte, padding(at))...)
	}
	operands := slices.Clone(in.operands)
	for i, target := range in.Targets {
		distance := l.entry(target) - at
		if len(operands) > 2 {
			binary.BigEndian.PutUint32(operands[in.jumps[i]:], uint32(distance))
			continue
		}
		*l.failed = *l.failed || int(int16(distance)) != distance
		binary.BigEndian.PutUint16(operands, uint16(distance))
	}
	return append(code, operands...)
}

// tables rewrites what follows the code. It drops the attributes that no JVM reads, whose offsets it cannot know.
func (l layout) tables(r *reader) []byte {
	handlers := table(r, func() []byte { return u2s(l.entry(r.u2()), l.entry(r.u2()), l.entry(r.u2()), r.u2()) })
	var kept []byte
	count := 0
	for range r.count() {
		name := r.u2()
		body := &reader{data: r.take(r.u4()), failed: r.failed}
		var rewritten []byte
		switch r.pool.Text(name) {
		case "LineNumberTable":
			rewritten = table(body, func() []byte { return u2s(l.entry(body.u2()), body.u2()) })
		case "LocalVariableTable", "LocalVariableTypeTable":
			rewritten = table(body, func() []byte {
				start, length := body.u2(), body.u2()
				return append(u2s(l.entry(start), l.entry(start+length)-l.entry(start)), body.take(6)...)
			})
		case "StackMapTable":
			rewritten = l.frames(body)
		default:
			continue
		}
		kept, count = slices.Concat(kept, u2s(name), sized(rewritten)), count+1
	}
	return slices.Concat(handlers, u2s(count), kept)
}

// table copies a table's length, and has row rewrite each entry.
func table(r *reader, row func() []byte) []byte {
	count := r.u2()
	data := u2s(count)
	for ; count > 0 && !*r.failed; count-- {
		data = append(data, row()...)
	}
	return data
}

// The kinds of frame. Those below frameReserved hold their distance from the one before.
const (
	frameOneItem         = 64
	frameReserved        = 128
	frameOneItemExtended = 247
	frameSameExtended    = 251
	frameFull            = 255
)

// frames writes each frame in a form that has room for any distance.
func (l layout) frames(r *reader) []byte {
	const object, uninitialised = 7, 8
	item := func() []byte {
		switch tag := []byte{byte(r.u1())}; tag[0] {
		case object:
			return append(tag, r.take(2)...)
		case uninitialised: // it names the instruction that made the object
			return append(tag, u2s(l.own[r.u2()])...)
		default:
			return tag
		}
	}
	old, last := -1, -1
	return table(r, func() []byte {
		kind := r.u1()
		switch {
		case kind < frameOneItem:
			old, kind = old+kind+1, frameSameExtended
		case kind < frameReserved:
			old, kind = old+kind-frameOneItem+1, frameOneItemExtended
		default:
			old += r.u2() + 1
		}
		frame := append([]byte{byte(kind)}, u2s(l.entry(old)-last-1)...)
		switch last = l.entry(old); kind {
		case frameOneItemExtended:
			return append(frame, item()...)
		case frameFull:
			return slices.Concat(frame, table(r, item), table(r, item))
		}
		for range kind - frameSameExtended { // the locals that it adds
			frame = append(frame, item()...)
		}
		return frame
	})
}
