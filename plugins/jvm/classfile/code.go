package classfile

import "maps"

// An Op is an opcode.
type Op byte

// The opcodes that repro tells apart.
const (
	Lconst1         Op = 0x0A
	ldc             Op = 0x12
	ldcW            Op = 0x13
	Ldc2W           Op = 0x14
	iinc            Op = 0x84
	ifEq            Op = 0x99
	jump            Op = 0xA7
	jsr             Op = 0xA8
	ret             Op = 0xA9
	tableSwitch     Op = 0xAA
	lookupSwitch    Op = 0xAB
	Ireturn         Op = 0xAC
	Return          Op = 0xB1
	GetStatic       Op = 0xB2
	PutStatic       Op = 0xB3
	PutField        Op = 0xB5
	InvokeVirtual   Op = 0xB6
	InvokeStatic    Op = 0xB8
	InvokeInterface Op = 0xB9
	throw           Op = 0xBF
	MonitorEnter    Op = 0xC2
	MonitorExit     Op = 0xC3
	wide            Op = 0xC4
	ifNull          Op = 0xC6
	ifNonNull       Op = 0xC7
	jumpW           Op = 0xC8
	jsrW            Op = 0xC9
)

// Returns reports whether it is a return of any type.
func (op Op) Returns() bool { return op >= Ireturn && op <= Return }

// Accesses reports whether it reads or writes a field.
func (op Op) Accesses() bool { return op >= GetStatic && op <= PutField }

// Invokes reports whether it calls a method that it names.
func (op Op) Invokes() bool { return op >= InvokeVirtual && op <= InvokeInterface }

// Continues reports whether the next instruction can follow it.
func (op Op) Continues() bool {
	return !op.Returns() && !op.switches() && op != jump && op != jumpW && op != ret && op != throw
}

func (op Op) switches() bool { return op == tableSwitch || op == lookupSwitch }

func (op Op) branches() bool { return op >= ifEq && op <= jsr || op >= ifNull && op <= jsrW }

// operands returns how many bytes follow an opcode of fixed length.
func (op Op) operands() int {
	switch {
	case op == 0x10, op == ldc, op >= 0x15 && op <= 0x19, op >= 0x36 && op <= 0x3A, op == ret, op == 0xBC:
		return 1
	case op == 0x11, op == ldcW, op == Ldc2W, op == iinc, op >= ifEq && op <= jsr, op >= GetStatic && op <= InvokeStatic,
		op == 0xBB, op == 0xBD, op == 0xC0, op == 0xC1, op == ifNull, op == ifNonNull:
		return 2
	case op == 0xC5:
		return 3
	case op == InvokeInterface, op == 0xBA, op == jumpW, op == jsrW:
		return 4
	}
	return 0
}

// An Instruction is one step of a method.
type Instruction struct {
	Op      Op
	At      int   // its offset in the code
	Line    int   // 0 if the compiler gave none
	Targets []int // the offsets to which it can jump

	operands []byte // of a switch, without the padding
	jumps    []int  // where in operands each of Targets is
}

// Index returns the constant that it names.
func (in Instruction) Index() int { return number(in.operands[:min(2, len(in.operands))]) }

// padding aligns the operands of a switch.
func padding(at int) int { return ^at & 3 }

// Instructions decodes the method's code. It returns nil if there is none, or if that is malformed.
func (m Method) Instructions(pool Pool) (list []Instruction) {
	r := reader{data: m.Code, pool: pool, failed: new(bool)}
	lines := maps.Collect(new(r).lines())
	r.take(4)
	r.end = r.u4()
	r.data = r.take(r.end)
	for line := 0; len(r.data) > 0 && !*r.failed; {
		in := r.instruction()
		if next, ok := lines[in.At]; ok {
			line = next
		}
		in.Line = line
		list = append(list, in)
	}
	if *r.failed {
		return nil
	}
	return list
}

func (r *reader) instruction() Instruction {
	in := Instruction{At: r.offset()}
	if in.Op = Op(r.u1()); in.Op.switches() {
		r.take(padding(in.At))
	}
	start := r.data
	target := func(size int) {
		at, operand := len(start)-len(r.data), r.take(size)
		distance := int(int32(number(operand)))
		if size == 2 {
			distance = int(int16(distance))
		}
		in.jumps, in.Targets = append(in.jumps, at), append(in.Targets, in.At+distance)
	}
	switch {
	case in.Op == wide:
		r.take(2 * Op(r.u1()).operands())
	case in.Op.branches():
		target(in.Op.operands())
	case in.Op.switches():
		target(4)
		cases := int(int32(r.u4()))
		if in.Op == tableSwitch {
			cases = int(int32(r.u4())) - cases + 1
		}
		for ; cases > 0 && !*r.failed; cases-- {
			if in.Op == lookupSwitch {
				r.take(4)
			}
			target(4)
		}
	default:
		r.take(in.Op.operands())
	}
	in.operands = start[:len(start)-len(r.data)]
	return in
}

// ClassLiterals returns each class that the method's code names as X.class.
func (m Method) ClassLiterals(pool Pool) (classes []string) {
	for _, in := range m.Instructions(pool) {
		if class := pool.Class(in.Index()); class != "" && (in.Op == ldc || in.Op == ldcW) {
			classes = append(classes, class)
		}
	}
	return classes
}
