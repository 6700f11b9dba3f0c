// Package classfile reads compiled JVM classes and adds calls to them, as chapter 4 of the JVM specification lays them out.
//
// Classes have their binary names with dots: "pkg.Outer$Inner".
package classfile

import (
	"errors"
	"iter"
	"strings"
)

// Flags are the access flags of a class or member.
type Flags uint16

// Synchronized is for methods only, and Volatile for fields.
const (
	Public       Flags = 0x0001
	Private      Flags = 0x0002
	Static       Flags = 0x0008
	Final        Flags = 0x0010
	Synchronized Flags = 0x0020
	Volatile     Flags = 0x0040
	Interface    Flags = 0x0200
	Abstract     Flags = 0x0400
	Synthetic    Flags = 0x1000
)

// Any reports whether one of the flags is set.
func (f Flags) Any(flags Flags) bool { return f&flags != 0 }

// A Class is one class file.
type Class struct {
	Name       string
	Flags      Flags  // of a nested class, as its source has them
	Super      string // empty for java.lang.Object
	Interfaces []string
	Fields     map[string]Flags
	Methods    []Method
	// Annotations holds those that are visible at run time.
	Annotations []Annotation
	SourceFile  string // without folders; empty if the compiler left it out
	// SourceMap is the SourceDebugExtension, in which Kotlin accounts for the lines of inlined code.
	SourceMap string

	// The rest is from InnerClasses.

	Outer   string   // the class that it is a member of
	Local   bool     // it is anonymous, or declared in a method
	Members []string // its own member classes

	Pool Pool

	data    []byte
	poolEnd int
}

// A Method is a method, constructor or initialiser.
type Method struct {
	Name, Descriptor string
	Flags            Flags
	Annotations      []Annotation
	// Code is the body of its Code attribute, from max_stack on. It is nil for an abstract or native method.
	Code []byte
	Line int // the first that has code, or 0

	codeAt int // where Code starts within the class file
}

// ErrMalformed is returned for anything that is not a whole class file.
var ErrMalformed = errors.New("not a valid class file")

// Parse reads a class file of any version. The result refers to data.
func Parse(data []byte) (*Class, error) {
	r := reader{data: data, end: len(data), failed: new(bool)}
	if r.u4() != 0xCAFEBABE {
		return nil, ErrMalformed
	}
	r.take(4) // version
	r.pool = r.constants()
	c := &Class{Pool: r.pool, Fields: map[string]Flags{}, data: data, poolEnd: r.offset()}
	c.Flags, c.Name, c.Super = Flags(r.u2()), r.class(), r.class()
	for range r.count() {
		c.Interfaces = append(c.Interfaces, r.class())
	}
	for range r.count() {
		field := r.member()
		c.Fields[field.Name] = field.Flags
	}
	for range r.count() {
		c.Methods = append(c.Methods, r.member())
	}
	for name, body := range r.attributes() {
		switch name {
		case annotationsAttribute:
			c.Annotations = body.annotations()
		case "SourceFile":
			c.SourceFile = body.text()
		case "SourceDebugExtension":
			c.SourceMap = string(body.data)
		case "InnerClasses":
			c.readNesting(body)
		}
	}
	if *r.failed || c.Name == "" {
		return nil, ErrMalformed
	}
	return c, nil
}

func (c *Class) readNesting(r *reader) {
	for range r.count() {
		inner, outer, _, flags := r.class(), r.class(), r.u2(), Flags(r.u2())
		switch c.Name {
		case inner:
			c.Outer, c.Local, c.Flags = outer, outer == "", flags|c.Flags&Synthetic
		case outer:
			c.Members = append(c.Members, inner)
		}
	}
}

func (r *reader) member() Method {
	m := Method{Flags: Flags(r.u2()), Name: r.text(), Descriptor: r.text()}
	for name, body := range r.attributes() {
		switch name {
		case annotationsAttribute:
			m.Annotations = body.annotations()
		case "Code":
			m.Code, m.codeAt = body.data, body.offset()
			for _, line := range body.lines() {
				if m.Line == 0 || line < m.Line {
					m.Line = line
				}
			}
		}
	}
	return m
}

// lines reads a Code attribute, and yields each offset at which a line starts, with that line.
func (r *reader) lines() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		r.take(4) // the sizes of the stack and the locals
		r.take(r.u4())
		r.take(8 * r.u2()) // exception handlers
		for name, body := range r.attributes() {
			if name != "LineNumberTable" {
				continue
			}
			for range body.count() {
				if !yield(body.u2(), body.u2()) {
					return
				}
			}
		}
	}
}

// Signature returns the types of the parameters and the result as Java spells them: "int", "java.lang.String[]", "void".
func (m Method) Signature() (parameters []string, result string) {
	list, rest, _ := strings.Cut(strings.TrimPrefix(m.Descriptor, "("), ")")
	for list != "" {
		var name string
		name, list = cutType(list)
		parameters = append(parameters, name)
	}
	result, _ = cutType(rest)
	return parameters, result
}

var primitives = map[byte]string{
	'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'Z': "boolean", 'V': "void",
}

// cutType reads the first type of a descriptor.
func cutType(descriptor string) (name, rest string) {
	element := strings.TrimLeft(descriptor, "[")
	brackets := strings.Repeat("[]", len(descriptor)-len(element))
	switch {
	case element == "":
		return "", ""
	case element[0] == 'L':
		name, rest, _ = strings.Cut(element[1:], ";")
		return strings.ReplaceAll(name, "/", ".") + brackets, rest
	}
	return primitives[element[0]] + brackets, element[1:]
}
