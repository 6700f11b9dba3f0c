package source

import (
	"encoding/json"
	"strconv"
	"strings"

	"repro/lazy"

	"github.com/tdewolff/parse/v2/js"
)

// A Title is that of a test or a group. Parts of it may be known only at run time.
type Title string

// hole stands for such a part.
const hole = "\x00"

// Unknown is a title of which nothing is known.
const Unknown Title = hole

// Fixed returns the text before, between and after the computed parts.
func (t Title) Fixed() []string { return strings.Split(string(t), hole) }

func (t Title) String() string { return strings.ReplaceAll(string(t), hole, "…") }

// placeholder is what `each` fills in.
var placeholder = lazy.MustCompile(`%[psdifjoOc#$%]|\$[\p{L}\p{N}_.#$]+`)

func (t Title) formatted() Title { return Title(placeholder().ReplaceAllString(string(t), hole)) }

func titleOf(expr js.IExpr) Title {
	switch e := expr.(type) {
	case *js.LiteralExpr:
		if e.TokenType == js.StringToken {
			return unquote(e.Data, 1)
		}
	case *js.TemplateExpr:
		if e.Tag != nil {
			break
		}
		var title Title
		for _, part := range e.List {
			title += unquote(part.Value, len("${")) + hole
		}
		return title + unquote(e.Tail, 1)
	case *js.BinaryExpr:
		if e.Op == js.AddToken {
			return titleOf(e.X) + titleOf(e.Y)
		}
	}
	return Unknown
}

var escape = lazy.MustCompile(`(?s)(?:\\u[[:xdigit:]]{4})+|\\(?:x[[:xdigit:]]{2}|u\{[[:xdigit:]]+\}|.)`)

// unquote decodes a string or a piece of a template, which ends with a delimiter of that length.
func unquote(literal []byte, closing int) Title {
	return Title(escape().ReplaceAllStringFunc(string(literal[1:len(literal)-closing]), func(code string) string {
		var text string
		if json.Unmarshal([]byte(`"`+code+`"`), &text) == nil {
			return text
		}
		if n, err := strconv.ParseInt(strings.Trim(code[2:], "{}"), 16, 32); err == nil {
			return string(rune(n))
		}
		if text, ok := map[string]string{`\v`: "\v", `\0`: hole, "\\\n": ""}[code]; ok {
			return text
		}
		return code[1:]
	}))
}
