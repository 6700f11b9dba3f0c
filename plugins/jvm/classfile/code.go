package classfile

// The opcodes that need more than their length.
const (
	opLdc          = 0x12
	opLdcW         = 0x13
	opIinc         = 0x84
	opTableSwitch  = 0xAA
	opLookupSwitch = 0xAB
	opWide         = 0xC4
)

// operands returns how many bytes follow an opcode of fixed length.
func operands(op int) int {
	switch {
	case op == 0x10, op == opLdc, op >= 0x15 && op <= 0x19, op >= 0x36 && op <= 0x3A, op == 0xA9, op == 0xBC:
		return 1
	case op == 0x11, op == opLdcW, op == 0x14, op == opIinc, op >= 0x99 && op <= 0xA8, op >= 0xB2 && op <= 0xB8,
		op == 0xBB, op == 0xBD, op == 0xC0, op == 0xC1, op == 0xC6, op == 0xC7:
		return 2
	case op == 0xC5:
		return 3
	case op == 0xB9, op == 0xBA, op == 0xC8, op == 0xC9:
		return 4
	}
	return 0
}

// ClassLiterals returns each class that the method's code names as X.class.
func (m Method) ClassLiterals(pool Pool) (classes []string) {
	r := reader{data: m.Code, failed: new(bool)}
	r.take(4)
	size := r.u4()
	r.data = r.take(size)
	for len(r.data) > 0 && !*r.failed {
		op := r.u1()
		operand := r.take(operands(op))
		switch op {
		case opLdc, opLdcW:
			if class := pool.Class(number(operand)); class != "" {
				classes = append(classes, class)
			}
		case opWide:
			r.take(2 * operands(r.u1()))
		case opTableSwitch, opLookupSwitch:
			r.take((len(r.data)-size)&3 + 4) // padding, and the default target
			if first := int32(r.u4()); op == opLookupSwitch {
				r.take(8 * int(first))
			} else {
				r.take(4 * (int(int32(r.u4())-first) + 1))
			}
		}
	}
	return classes
}
