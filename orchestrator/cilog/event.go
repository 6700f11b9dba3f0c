package cilog

import (
	"bytes"
	"encoding/json"
)

// An event is one line of `go test -json`. Its strings are still escaped.
type event struct{ action, pkg, test, output []byte }

// parseEvent reads a flat object in place. encoding/json would take several times as long as all the rest.
func parseEvent(line []byte) (e event, ok bool) {
	if !bytes.HasSuffix(bytes.TrimRight(line, " "), []byte("}")) {
		return e, false
	}
	for {
		var key, value []byte
		if key, line, ok = nextString(line); !ok {
			return e, len(e.action) > 0 && len(e.pkg)+len(e.test)+len(e.output) > 0
		}
		for has(line, ":") || has(line, " ") {
			line = line[1:]
		}
		if has(line, `"`) {
			if value, line, ok = nextString(line); !ok {
				return e, false
			}
		}
		switch string(key) {
		case "Action":
			e.action = value
		case "Package", "ImportPath":
			e.pkg = value
		case "Test":
			e.test = value
		case "Output":
			e.output = value
		}
	}
}

// nextString returns what is between the next two quotes that are not escaped.
func nextString(text []byte) (value, rest []byte, ok bool) {
	start := bytes.IndexByte(text, '"') + 1
	for end := start; start > 0; end++ {
		n := bytes.IndexByte(text[end:], '"')
		if n < 0 {
			break
		}
		end += n
		slashes := 0
		for text[end-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return text[start:end], text[end+1:], true
		}
	}
	return nil, nil, false
}

var shortEscapes = [256]byte{'n': '\n', 't': '\t', 'r': '\r', '"': '"', '\\': '\\'}

// appendUnquoted appends the text of a JSON string that has lost its quotes.
func appendUnquoted(out, value []byte) []byte {
	for {
		before, after, found := bytes.Cut(value, []byte(`\`))
		if out = append(out, before...); !found || len(after) == 0 {
			return out
		}
		if shortEscapes[after[0]] == 0 {
			var rest string
			if json.Unmarshal([]byte(`"\`+string(after)+`"`), &rest) != nil {
				rest = string(after)
			}
			return append(out, rest...)
		}
		out, value = append(out, shortEscapes[after[0]]), after[1:]
	}
}
