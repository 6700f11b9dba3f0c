package sites

import (
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins/jvm/classfile"
)

// An effect is what other threads can notice of an instruction.
type effect int

const (
	unseen effect = iota
	// leaves is a call of unknown code, or a return: it matters only after synchronisation.
	leaves
	// shares writes a plain field, reads one again, or calls a collection or a listener.
	shares
	// releases gives up a lock. A pause before that only keeps others waiting.
	releases
	synchronises
)

var (
	concurrent = lazy.MustCompile(`^(java\.util\.concurrent\.|java\.lang\.(Thread$|invoke\.VarHandle$)|java\.nio\.channels\.|java\.net\.\w*Socket$|java\.util\.Timer$|` +
		`kotlin\.concurrent\.|kotlinx\.(coroutines|atomicfu)\.|com\.google\.common\.util\.concurrent\.)`)
	collection = lazy.MustCompile(`^java\.util\.\w*(Map|Set|List|Queue|Deque|Vector|Stack|table)$`)
	// inert classes hold no state that threads share, and call no code of the project's.
	inert = lazy.MustCompile(`^(java\.lang\.(Boolean|Byte|Character|Short|Integer|Long|Float|Double|Number|Math|String|StringBuilder|Enum|Class)|` +
		`java\.util\.(Objects|Iterator|concurrent\.(TimeUnit|ThreadLocalRandom))|java\.time\.Duration|kotlin\.jvm\.internal\..*|kotlin\.ResultKt|org\.slf4j\..*)$`)
)

// A program is all the project's classes, which say what each other's members are.
type program struct {
	classes map[string]*classfile.Class
	handled map[classfile.Member]bool
	mutable map[string]bool // the names of fields that are written outside constructors
}

func newProgram(classes []Class) program {
	p := program{map[string]*classfile.Class{}, map[classfile.Member]bool{}, map[string]bool{}}
	for _, c := range classes {
		p.classes[c.Name] = c.Class
		for _, m := range c.Pool.Handled() {
			p.handled[m] = true
		}
		for _, m := range c.Methods {
			for _, in := range m.Instructions(c.Pool) {
				if writes(in) && !strings.HasPrefix(m.Name, "<") {
					p.mutable[c.Pool.Member(in.Index()).Name] = true
				}
			}
		}
	}
	return p
}

// lineage returns a class and its superclasses, as far as they are the project's, and the name of the next one.
func (p program) lineage(name string) (own []*classfile.Class, beyond string) {
	for c := p.classes[name]; c != nil && !slices.Contains(own, c); c = p.classes[name] {
		own, name = append(own, c), c.Super
	}
	return own, name
}

func (p program) effectOf(pool classfile.Pool, in classfile.Instruction) effect {
	switch {
	case in.Op == classfile.MonitorEnter:
		return synchronises
	case in.Op == classfile.MonitorExit:
		return releases
	case in.Op.Returns():
		return leaves
	case in.Op.Accesses():
		return p.access(pool.Member(in.Index()), writes(in))
	case in.Op.Invokes():
		return p.call(pool.Member(in.Index()), in.Op == classfile.InvokeInterface)
	}
	return unseen
}

func writes(in classfile.Instruction) bool {
	return in.Op == classfile.PutField || in.Op == classfile.PutStatic
}

func (p program) access(field classfile.Member, written bool) effect {
	own, _ := p.lineage(field.Class)
	var flags classfile.Flags
	for _, c := range slices.Backward(own) {
		if declared, ok := c.Fields[field.Name]; ok {
			flags = declared
		}
	}
	switch {
	case flags.Any(classfile.Volatile):
		return synchronises
	case written && !flags.Any(classfile.Final|classfile.Synthetic):
		return shares
	}
	return unseen
}

func (p program) call(callee classfile.Member, ofInterface bool) effect {
	own, beyond := p.lineage(callee.Class)
	for _, c := range own {
		i := slices.IndexFunc(c.Methods, func(m classfile.Method) bool { return m.Name == callee.Name && m.Descriptor == callee.Descriptor })
		switch {
		case i < 0:
		case c.Methods[i].Flags.Any(classfile.Synchronized):
			return synchronises
		case isAccessor(c.Methods[i]):
			return p.accessor(c, c.Methods[i])
		case !ofInterface:
			return leaves
		}
	}
	switch {
	case callee.Name == "<init>" || callee.Name == "currentThread" || inert().MatchString(beyond):
		return unseen
	case concurrent().MatchString(beyond) && strings.HasPrefix(callee.Name, "unlock"):
		return releases
	case concurrent().MatchString(beyond) || callee.Name == "wait" || callee.Name == "notify" || callee.Name == "notifyAll":
		return synchronises
	case ofInterface || collection().MatchString(beyond):
		return shares
	}
	return leaves
}

// isAccessor reports whether a compiler made a method to reach a private member. It has no line of its own, so its callers stand for it.
func isAccessor(m classfile.Method) bool {
	return m.Flags.Any(classfile.Synthetic) && strings.HasPrefix(m.Name, "access$")
}

func (p program) accessor(c *classfile.Class, m classfile.Method) (most effect) {
	for _, in := range m.Instructions(c.Pool) {
		if in.Op.Accesses() || in.Op.Invokes() && !strings.HasPrefix(c.Pool.Member(in.Index()).Name, "access$") {
			most = max(most, p.effectOf(c.Pool, in))
		}
	}
	return most
}

// isBody reports whether a method is one that another thread may be given to run.
func (p program) isBody(c *classfile.Class, m classfile.Method) bool {
	return p.handled[classfile.Member{Class: c.Name, Name: m.Name, Descriptor: m.Descriptor}] ||
		slices.Contains([]string{"run", "call", "invoke", "invokeSuspend"}, m.Name) || c.Local && m.Flags.Any(classfile.Public) && m.Name != "<init>"
}
