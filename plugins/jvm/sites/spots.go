package sites

import (
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm/classfile"
)

// A spot is a site within one method, before it has a name.
type spot struct {
	plugins.Site
	at     int
	anchor string
}

// A body is a method's instructions, and the spots found so far before each.
type body struct {
	code    []classfile.Instruction
	effects []effect
	found   []*plugins.Site
	passed  map[int]bool
}

// spots returns the places in a method at which a pause can matter, in the order of its code.
func (p program) spots(c *classfile.Class, m classfile.Method) (spots []spot) {
	const bridge = 0x0040
	// A class's initialiser holds a lock that no test expects to wait for.
	if m.Line == 0 || m.Name == "<clinit>" || m.Flags.Any(bridge) || isAccessor(m) {
		return nil
	}
	code := ownLines(m.Instructions(c.Pool), c.SourceMap)
	b := body{code: code, effects: make([]effect, len(code)), found: make([]*plugins.Site, len(code)), passed: map[int]bool{}}
	read := map[classfile.Member]bool{}
	for i, in := range code {
		// No other thread has the object yet.
		if m.Name != "<init>" || !in.Op.Accesses() || slices.Contains(b.effects, synchronises) {
			b.effects[i] = p.effectOf(c.Pool, in)
		}
		// What a first read found may not hold for the second.
		if field := c.Pool.Member(in.Index()); in.Op.Accesses() && !writes(in) && p.mutable[field.Name] {
			if read[field] {
				b.effects[i] = max(b.effects[i], shares)
			}
			read[field] = true
		}
		limit, clock := clockAt(c.Pool, code[:i+1])
		if e := b.effects[i]; e == shares || e == synchronises || clock {
			b.found[i] = &plugins.Site{Line: in.Line, Sync: e == synchronises, Clock: clock, Limit: limit}
		}
	}
	for i, e := range b.effects {
		if e >= releases && i+1 < len(code) {
			b.follow(i+1, code[i].Line)
		}
	}
	if len(code) > 0 && p.isBody(c, m) {
		b.follow(0, 0)
	}
	for i, site := range b.found {
		if site != nil && site.Line > 0 {
			spots = append(spots, spot{*site, code[i].At, anchor(c.Pool, code[i])})
		}
	}
	return spots
}

// follow puts a spot before the first step that counts, on each path from an instruction.
// Those paths come from synchronisation on the given line, or from the method's start if that is 0.
func (b *body) follow(i, line int) {
	for ; i >= 0 && i < len(b.code) && !b.passed[i]; i++ {
		in := b.code[i]
		if b.passed[i] = true; b.effects[i] == releases {
			return // which is followed itself
		}
		if b.effects[i] != unseen {
			if b.found[i] == nil {
				b.found[i] = &plugins.Site{Line: in.Line}
				// A closing brace says less than the line before it.
				if line > 0 && (in.Line == line || in.Op == classfile.Return) {
					b.found[i].Line, b.found[i].After = line, true
				}
			}
			b.found[i].Sync = true
			return
		}
		for _, target := range in.Targets {
			next, _ := slices.BinarySearchFunc(b.code, target, func(in classfile.Instruction, at int) int { return in.At - at })
			b.follow(next, line)
		}
		if !in.Op.Continues() {
			return
		}
	}
}

// anchor describes an instruction by nothing that an edit elsewhere would change.
func anchor(pool classfile.Pool, in classfile.Instruction) string {
	if !in.Op.Accesses() && !in.Op.Invokes() {
		return strconv.Itoa(int(in.Op))
	}
	member := pool.Member(in.Index())
	if strings.HasPrefix(member.Name, "access$") {
		member.Name = strings.TrimRight(member.Name, "0123456789")
	}
	return strconv.Itoa(int(in.Op)) + " " + functionName(member.Class, member.Name)
}

// ownRange is the first entry of Kotlin's source map, which covers the class's own file.
var ownRange = lazy.MustCompile(`\*L\n1#1,(\d+):1\n`)

// ownLines gives code that Kotlin inlined, whose lines lie past the file's end, the line of its call.
func ownLines(code []classfile.Instruction, sourceMap string) []classfile.Instruction {
	m := ownRange().FindStringSubmatch(sourceMap)
	if m == nil {
		return code
	}
	end, _ := strconv.Atoi(m[1])
	last := 0
	for i := range code {
		if code[i].Line > end {
			code[i].Line = last
		}
		last = code[i].Line
	}
	return code
}
