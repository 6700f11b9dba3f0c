package cilog

import (
	"bytes"
	"maps"
	"slices"

	"repro/plugins"
)

// packages turns the events of `go test -json` into what -v prints, which is one package after another.
type packages struct {
	running map[string]*goPackage
	begun   int
	unsized int // bytes of events since the packages were last measured
	output  []byte
}

// A goPackage holds a package's lines until it ends.
type goPackage struct {
	order         int
	text, partial []byte
	speaker       []byte // the test that -v takes a line to be of
	// results holds, for each running test, those of its subtests: -v prints them below its own.
	results map[string][]byte
	// quiet counts the lines since a sign. Those from dropFrom to dropTo in text are too far from it to be in an excerpt.
	quiet, dropFrom, dropTo int
}

// take reports whether a line was an event.
func (ps *packages) take(j *job, line []byte) bool {
	e, ok := parseEvent(line)
	if !ok {
		return false
	}
	switch string(e.action) {
	case "output", "build-output":
		ps.output = appendUnquoted(ps.output[:0], e.output)
		ps.named(e.pkg).print(j, e.test, ps.output)
	case "pass", "fail", "skip", "build-fail":
	case "start", "run", "pause", "cont", "bench", "attr", "artifacts":
		return true
	default:
		return false
	}
	// A build that only warns has no event for its end.
	if p := ps.running[string(e.pkg)]; len(e.test) == 0 && string(e.action) != "output" && p != nil {
		delete(ps.running, string(e.pkg))
		p.flush(j)
	}
	if ps.unsized += len(line); ps.unsized > maxHeld/16 {
		if ps.unsized = 0; ps.size() > maxHeld {
			ps.flush(j)
		}
	}
	return true
}

func (ps *packages) named(name []byte) *goPackage {
	p := ps.running[string(name)]
	if p == nil {
		if ps.running == nil {
			ps.running = map[string]*goPackage{}
		}
		ps.begun++
		p = &goPackage{order: ps.begun, results: map[string][]byte{}}
		ps.running[string(name)] = p
	}
	return p
}

func (ps *packages) size() (n int) {
	const overhead = 128 // of an entry in a map, roughly
	for name, p := range ps.running {
		n += len(name) + cap(p.text) + cap(p.partial) + 4*overhead
		for test, results := range p.results {
			n += len(test) + cap(results) + overhead
		}
	}
	return n
}

// flush gives up waiting for the packages to end.
func (ps *packages) flush(j *job) {
	if len(ps.running) == 0 {
		return
	}
	for _, p := range slices.SortedFunc(maps.Values(ps.running), func(a, b *goPackage) int { return a.order - b.order }) {
		p.flush(j)
		j.excerpts.divide() // no line says which package that was
	}
	ps.running = nil
}

func (p *goPackage) print(j *job, test, output []byte) {
	switch {
	case len(test) == 0:
		if has(output, "FAIL\t") {
			p.orphans(j)
		}
	case has(output, "=== RUN "):
		p.results[string(test)] = nil
	case isResult(output):
		output = append(output, p.results[string(test)]...)
		delete(p.results, string(test))
		if p.nest(test, output) {
			return
		}
	case !bytes.Equal(test, p.speaker) && len(p.speaker) > 0 && !has(output, "=== ") && !isResult(bytes.TrimLeft(output, " ")):
		p.write(j, append(appendUnquoted([]byte("=== NAME  "), test), '\n'))
	}
	p.speaker = append(p.speaker[:0], test...)
	p.write(j, output)
}

func isResult(output []byte) bool {
	return has(output, "--- PASS: ") || has(output, "--- FAIL: ") || has(output, "--- SKIP: ")
}

// nest puts a subtest's results with its parent, and reports whether it has one. A subtest's own name may hold a slash.
func (p *goPackage) nest(test, results []byte) bool {
	for at := bytes.LastIndexByte(test, '/'); at >= 0; at = bytes.LastIndexByte(test[:at], '/') {
		if held, ok := p.results[string(test[:at])]; ok {
			for line := range bytes.Lines(results) {
				held = append(append(held, "    "...), line...)
			}
			p.results[string(test[:at])] = held
			return true
		}
	}
	return false
}

// orphans prints the results of subtests whose parents never ended.
func (p *goPackage) orphans(j *job) {
	for _, test := range slices.Sorted(maps.Keys(p.results)) {
		p.write(j, p.results[test])
	}
	clear(p.results)
}

func (p *goPackage) write(j *job, output []byte) {
	for line := range bytes.Lines(output) {
		piece, whole := bytes.CutSuffix(line, []byte("\n"))
		if p.partial = extended(p.partial, piece); whole {
			p.hold(j, shortened(j.unstamped(lastDrawn(uncoloured(p.partial))), maxLine))
			p.partial = p.partial[:0]
		}
	}
}

// hold drops the middle of a long run of lines with no sign. Enough stay at each end that the excerpts are the same.
func (p *goPackage) hold(j *job, line []byte) {
	const tail = plugins.LinesBefore + 1
	p.text = append(append(p.text, line...), '\n')
	if p.quiet++; slices.ContainsFunc(j.observe(line, plain), func(h hit) bool { return h.kind == aSign }) {
		p.quiet = 0
	}
	switch p.quiet {
	case plugins.LinesAfter:
		p.dropFrom = len(p.text)
	case plugins.LinesAfter + 2*tail:
		p.text, p.quiet = append(p.text[:p.dropFrom], p.text[p.dropTo:]...), plugins.LinesAfter+tail
		fallthrough
	case plugins.LinesAfter + tail:
		p.dropTo = len(p.text)
	}
}

func (p *goPackage) flush(j *job) {
	if len(p.partial) > 0 {
		p.write(j, []byte("\n"))
	}
	p.orphans(j)
	for line := range bytes.Lines(p.text) {
		line = line[:len(line)-1]
		j.excerpts.add(line, j.find(line))
	}
}
