package sites

import (
	"go/scanner"
	"go/token"
	"sort"
	"strings"
)

// A word is a token as an anchor spells it.
type word struct {
	offset int
	text   string
}

type words []word

// scan leaves out what reformatting or rewording would change.
func scan(source []byte) (list words) {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, source, nil, 0)
	for {
		pos, kind, text := s.Scan()
		switch {
		case kind == token.EOF:
			return list
		case kind == token.SEMICOLON || kind == token.COMMA:
			continue
		case kind == token.STRING || text == "":
			text = kind.String()
		}
		list = append(list, word{file.Offset(pos), text})
	}
}

// spell adds the words between two offsets to an anchor.
func (list words) spell(anchor *strings.Builder, from, to int) {
	for i := sort.Search(len(list), func(i int) bool { return list[i].offset >= from }); i < len(list) && list[i].offset < to; i++ {
		anchor.WriteString(" " + list[i].text)
	}
}
