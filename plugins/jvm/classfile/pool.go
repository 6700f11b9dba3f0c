package classfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Tag is the kind of a Constant.
type Tag byte

// The tags that this package interprets.
const (
	TagUTF8    Tag = 1
	TagInteger Tag = 3
	TagFloat   Tag = 4
	TagLong    Tag = 5
	TagDouble  Tag = 6
	TagClass   Tag = 7
	TagString  Tag = 8

	TagField           Tag = 9
	TagMethod          Tag = 10
	TagInterfaceMethod Tag = 11
	TagNameAndType     Tag = 12
	TagMethodHandle    Tag = 15
)

// sizes holds the length of each kind of constant after its tag. A text gives its own.
var sizes = [256]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// A Constant is an entry of the constant pool. Data follows its tag and, for a text, its length.
type Constant struct {
	Tag  Tag
	Data []byte
}

// A Pool holds constants at the indexes that bytecode uses. Its methods give zero values for an index of the wrong kind.
type Pool []Constant

func (r *reader) constants() Pool {
	pool := make(Pool, min(r.u2(), len(r.data)))
	for i := 1; i < len(pool) && !*r.failed; i++ {
		tag := Tag(r.u1())
		size := sizes[tag]
		if tag == TagUTF8 {
			size = r.u2()
		} else if size == 0 {
			*r.failed = true
		}
		if pool[i] = (Constant{tag, r.take(size)}); tag == TagLong || tag == TagDouble {
			i++ // they take two places
		}
	}
	return pool
}

func (p Pool) at(index int) Constant {
	if index < 0 || index >= len(p) {
		return Constant{}
	}
	return p[index]
}

// Text returns a CONSTANT_Utf8.
func (p Pool) Text(index int) string {
	c := p.at(index)
	if c.Tag != TagUTF8 {
		return ""
	}
	if utf8.Valid(c.Data) {
		return string(c.Data)
	}
	// The JVM's own UTF-8 encodes NUL in two bytes, and each half of a surrogate pair in three.
	var units []uint16
	for _, b := range c.Data {
		switch last := len(units) - 1; {
		case b < 0x80:
			units = append(units, uint16(b))
		case b >= 0xC0:
			units = append(units, uint16(b&0x1F))
		case last >= 0:
			units[last] = units[last]<<6 | uint16(b&0x3F)
		}
	}
	return string(utf16.Decode(units))
}

// Class returns the name in a CONSTANT_Class.
func (p Pool) Class(index int) string {
	if c := p.at(index); c.Tag == TagClass {
		return strings.ReplaceAll(p.Text(number(c.Data)), "/", ".")
	}
	return ""
}

// A Member is a field or method, as code names it. Its Class may have inherited it.
type Member struct{ Class, Name, Descriptor string }

// Member returns a reference to a field or method.
func (p Pool) Member(index int) Member {
	c := p.at(index)
	if c.Tag < TagField || c.Tag > TagInterfaceMethod {
		return Member{}
	}
	named := p.at(number(c.Data[2:]))
	if named.Tag != TagNameAndType {
		return Member{}
	}
	return Member{p.Class(number(c.Data[:2])), p.Text(number(named.Data[:2])), p.Text(number(named.Data[2:]))}
}

// Handled returns the members that the class makes method handles of, as it does for lambdas and method references.
func (p Pool) Handled() (members []Member) {
	for _, c := range p {
		if c.Tag == TagMethodHandle {
			members = append(members, p.Member(number(c.Data[1:])))
		}
	}
	return members
}

// Value returns a literal as an int64, a float64 or a string.
func (p Pool) Value(index int) any {
	switch c := p.at(index); c.Tag {
	case TagUTF8:
		return p.Text(index)
	case TagString:
		return p.Text(number(c.Data))
	case TagInteger:
		return int64(signed(c.Data))
	case TagLong:
		return int64(binary.BigEndian.Uint64(c.Data))
	case TagFloat:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(c.Data)))
	case TagDouble:
		return math.Float64frombits(binary.BigEndian.Uint64(c.Data))
	}
	return nil
}

// Mentions reports whether any name or string holds the ASCII text.
func (p Pool) Mentions(text string) bool {
	for _, c := range p {
		if c.Tag == TagUTF8 && bytes.Contains(c.Data, []byte(text)) {
			return true
		}
	}
	return false
}
