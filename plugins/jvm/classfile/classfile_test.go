package classfile

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

// A writer makes class files.
type writer struct {
	pool  []byte
	count int
}

func (w *writer) constant(tag Tag, data []byte) int {
	w.pool = append(append(w.pool, byte(tag)), data...)
	w.count++
	return w.count
}

func (w *writer) text(s string) int {
	var data []byte
	for _, u := range utf16.Encode([]rune(s)) {
		switch {
		case u > 0 && u < 0x80:
			data = append(data, byte(u))
		case u < 0x800:
			data = append(data, 0xC0|byte(u>>6), 0x80|byte(u&0x3F))
		default:
			data = append(data, 0xE0|byte(u>>12), 0x80|byte(u>>6&0x3F), 0x80|byte(u&0x3F))
		}
	}
	return w.constant(TagUTF8, append(u2s(len(data)), data...))
}

func (w *writer) class(name string) int {
	return w.constant(TagClass, u2s(w.text(strings.ReplaceAll(name, ".", "/"))))
}

func (w *writer) attribute(name string, parts ...[]byte) []byte {
	return append(u2s(w.text(name)), sized(slices.Concat(parts...))...)
}

// sample writes a.Outer$Inner, with one annotated method.
func sample(method, value string, number int64, line int) []byte {
	var w writer
	long := w.constant(TagLong, binary.BigEndian.AppendUint64(nil, uint64(number)))
	w.count++
	annotations := w.attribute(annotationsAttribute, u2s(1, w.text("La/Mark;"), 2),
		u2s(w.text("value")), []byte{'['}, u2s(1), []byte{'s'}, u2s(w.text(value)), u2s(w.text("number")), []byte{'J'}, u2s(long))
	// Only the last instruction loads a class. The operands of sipush and of a table look like one.
	decoy := byte(w.class("a.Decoy"))
	code := []byte{0x11, byte(ldc), decoy, byte(tableSwitch), 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, byte(ldc), decoy, byte(ldc), byte(w.class("a.Literal"))}
	body := slices.Concat(
		u2s(0x20, w.class("a.Outer$Inner"), w.class("a.Base"), 1, w.class("a.Contract"), 0),
		u2s(1, int(Public), w.text(method), w.text("(I[[La/B;)J"), 2), annotations,
		w.attribute("Code", u2s(1, 1), sized(code), u2s(0, 1), w.attribute("LineNumberTable", u2s(2, 0, line+1, 3, line))),
		u2s(2), w.attribute("SourceFile", u2s(w.text("Outer.java"))),
		w.attribute("InnerClasses", u2s(1, w.class("a.Outer$Inner"), w.class("a.Outer"), 0, int(Private|Static))),
	)
	return slices.Concat(u2s(0xCAFE, 0xBABE, 0, 61, w.count+1), w.pool, body)
}

func TestParseUndoesWriting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, value := rapid.String().Draw(t, "name"), rapid.String().Draw(t, "value")
		number, line := rapid.Int64().Draw(t, "number"), rapid.IntRange(1, 60000).Draw(t, "line")
		c, err := Parse(sample(name, value, number, line))
		if err != nil {
			t.Fatal(err)
		}
		m := c.Methods[0]
		parameters, result := m.Signature()
		got := []any{c.Name, c.Super, c.Interfaces, c.Outer, c.Flags, c.SourceFile, m.Name, m.Line, parameters, result, m.Annotations, m.ClassLiterals(c.Pool)}
		want := []any{
			"a.Outer$Inner", "a.Base", []string{"a.Contract"}, "a.Outer", Private | Static, "Outer.java", name, line, []string{"int", "a.B[][]"}, "long",
			[]Annotation{{"a.Mark", map[string]any{"value": []any{value}, "number": number}}}, []string{"a.Literal"},
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %#v\nwant %#v", got, want)
		}
	})
}

func TestDamageIsRefusedOrSurvived(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := sample("m", "v", 1, 1)
		place := rapid.IntRange(0, len(data)-1)
		if _, err := Parse(data[:place.Draw(t, "cut")]); err == nil {
			t.Fatal("a file that was cut short passed")
		}
		for _, at := range rapid.SliceOfN(place, 1, 4).Draw(t, "places") {
			data[at] = rapid.Byte().Draw(t, "byte")
		}
		if c, err := Parse(data); err == nil {
			for _, m := range c.Methods {
				m.Signature()
				m.ClassLiterals(c.Pool)
				e := c.Edit("a.Pause", "at")
				e.Insert(m, map[int]uint64{0: 1})
				e.Bytes()
			}
		}
	})
}
