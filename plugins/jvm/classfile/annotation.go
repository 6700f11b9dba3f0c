package classfile

const annotationsAttribute = "RuntimeVisibleAnnotations"

// An Annotation holds the values that the source gives. Defaults are not among them.
type Annotation struct {
	Type string
	// Values are of type string (also a class's or an enum constant's name), bool, int64, float64, Annotation or []any.
	Values map[string]any
}

// Elements returns those of an annotation's values under a name that have the type T, whether it is an array or not.
func Elements[T any](a Annotation, name string) (elements []T) {
	values, isArray := a.Values[name].([]any)
	if !isArray {
		values = []any{a.Values[name]}
	}
	for _, value := range values {
		if element, ok := value.(T); ok {
			elements = append(elements, element)
		}
	}
	return elements
}

// Text returns a value that is a string, or "".
func (a Annotation) Text(name string) string {
	text, _ := a.Values[name].(string)
	return text
}

func (r *reader) annotations() (all []Annotation) {
	for range r.count() {
		all = append(all, r.annotation(0))
	}
	return all
}

func (r *reader) annotation(depth int) (a Annotation) {
	a.Type, _ = cutType(r.text())
	for i := range r.count() {
		if i == 0 {
			a.Values = map[string]any{}
		}
		name := r.text()
		a.Values[name] = r.value(depth + 1)
	}
	return a
}

// maxDepth keeps a damaged file from exhausting the stack.
const maxDepth = 64

func (r *reader) value(depth int) any {
	tag := r.u1()
	if *r.failed = *r.failed || depth > maxDepth; *r.failed {
		return nil
	}
	switch tag {
	case 'Z':
		return r.pool.Value(r.u2()) != int64(0)
	case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 's':
		return r.pool.Value(r.u2())
	case 'e':
		r.u2() // its type
		return r.text()
	case 'c':
		name, _ := cutType(r.text())
		return name
	case '@':
		return r.annotation(depth)
	case '[':
		var values []any
		for range r.count() {
			values = append(values, r.value(depth+1))
		}
		return values
	}
	*r.failed = true
	return nil
}
