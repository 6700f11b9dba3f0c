// Package source lists the tests that a JavaScript or TypeScript file declares
// for Vitest or Jest, without running it. esbuild takes out types and JSX, and
// what is left is parsed as JavaScript.
package source

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// A Test is one call of `test`, which with `each` or in a loop makes several.
type Test struct {
	Titles []Title // of the groups around it, and then its own
	Line   int     // 0 if unknown
	// Unsure is set if a condition or the length of a list decides whether it exists.
	Unsure bool
	// Helper is set if it is in a function that may never be called, or be called within any group.
	Helper bool
	// Skip is the marker that always disables it or its group, such as "skip" or "todo".
	Skip string
	// Focused is set if it or its group has .only.
	Focused bool
}

// A File is what one source file declares.
type File struct {
	Tests []Test
	// Focus is its first .only as written, such as "it.only" or "fdescribe".
	Focus     string
	FocusLine int
	// Delegates is set if it calls a function that may declare tests, outside any .only.
	Delegates bool
	// Imports lists the modules that it loads.
	Imports []string
}

// Parse reads one file. provides tells whether a module exports the runner's functions.
func Parse(name, text string, provides func(module string) bool) (File, error) {
	tree, err := syntaxOf(name, text)
	if err != nil {
		return File{}, err
	}
	r := &reader{names: newNames(provides), lines: lines{text: text, line: 1}}
	for _, statement := range tree.List {
		r.names.declareImport(statement)
	}
	r.block(tree.List, context{})
	r.file.Imports = r.names.modules
	return r.file, nil
}

func syntaxOf(name, text string) (*js.AST, error) {
	loader := api.LoaderJSX
	switch path.Ext(name) {
	case ".ts", ".mts", ".cts":
		loader = api.LoaderTS
	case ".tsx":
		loader = api.LoaderTSX
	}
	options := api.TransformOptions{
		Loader: loader, Target: api.ES2022, Charset: api.CharsetUTF8, LogLevel: api.LogLevelSilent,
		TsconfigRaw: `{"compilerOptions": {"experimentalDecorators": true}}`,
	}
	result := api.Transform(text, options)
	if len(result.Errors) > 0 && loader == api.LoaderJSX { // most of Flow is also TypeScript
		options.Loader = api.LoaderTSX
		result = api.Transform(text, options)
	}
	if len(result.Errors) > 0 {
		first := result.Errors[0]
		if first.Location == nil {
			return nil, errors.New(first.Text)
		}
		return nil, fmt.Errorf("line %d: %s", first.Location.Line, first.Text)
	}
	return js.Parse(parse.NewInputBytes(result.Code), js.Options{})
}

// lines finds titles in the original text, where they come in the same order. The syntax tree has no positions.
type lines struct {
	text string // what follows the last title found
	line int
}

// find returns the line of the next call whose first argument begins as the title does, or 0.
func (l *lines) find(title Title) int {
	start, _, computed := strings.Cut(string(title), hole)
	for at := 0; start != ""; {
		i := strings.Index(l.text[at:], start)
		if i < 0 {
			break
		}
		before, after := l.text[:at+i], l.text[at+i+len(start):]
		opening := strings.TrimRight(before, "'\"`")
		whole := computed || strings.IndexAny(after, "'\"`") == 0
		if whole && len(opening) < len(before) && strings.HasSuffix(strings.TrimSpace(opening), "(") {
			l.text, l.line = after, l.line+strings.Count(before, "\n")
			found := l.line
			l.line += strings.Count(start, "\n")
			return found
		}
		at += i + 1
	}
	return 0
}
