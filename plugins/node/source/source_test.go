package source

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

func isVitest(module string) bool { return module == "vitest" }

func TestGeneratedTreesAreReadBack(t *testing.T) {
	title := rapid.StringMatching("[a-z][a-z \"'`\\\\()$%{}\n\té😀]{0,8}")
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		var want []Test
		var write func(around Test)
		write = func(around Test) {
			for range rapid.IntRange(1, 3).Draw(t, "children") {
				own, name := around, title.Draw(t, "title")
				own.Titles = append(own.Titles[:len(own.Titles):len(own.Titles)], Title(name))
				modifier := rapid.SampledFrom([]string{"", ".skip", ".only", ".concurrent"}).Draw(t, "modifier")
				if own.Focused = own.Focused || modifier == ".only"; modifier == ".skip" {
					own.Skip = "skip"
				}
				text.WriteString(rapid.SampledFrom([]string{"", "// it('no', f)\n", "void /it('no')/;\n", "void \"it('no', f)\";\n"}).Draw(t, "noise"))
				if len(own.Titles) < 3 && rapid.Bool().Draw(t, "group") {
					fmt.Fprintf(&text, "describe%s(%s, (): void => {\n", modifier, strconv.Quote(name))
					write(own)
					text.WriteString("});\n")
				} else {
					fmt.Fprintf(&text, "it%s(%s, () => { it('nested', f as F) });\n", modifier, strconv.Quote(name))
					want = append(want, own)
				}
			}
		}
		write(Test{})
		got, err := Parse("a.ts", text.String(), isVitest)
		for i := range got.Tests {
			got.Tests[i].Line = 0
		}
		if err != nil || !reflect.DeepEqual(got.Tests, want) {
			t.Fatalf("%s\ngot %+v, %v\nwant %+v", &text, got.Tests, err, want)
		}
	})
}

func TestAnyTextIsReadOrRefused(t *testing.T) {
	pieces := strings.Fields("it describe .each .only ( ) () => { } [ ] `a${ }` 'x' , ; ... const = require return import from <p/> \\u{1}")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), " ")
		if got, err := Parse("a.js", text, isVitest); err != nil && len(got.Tests) > 0 {
			t.Fatalf("%q gave tests and %v", text, err)
		}
	})
}

func TestWhatIsDeclared(t *testing.T) {
	for text, want := range map[string]string{
		"import {it as check} from 'vitest'; check('a', f)":                   "[a]",
		"import * as v from 'vitest'; v.describe('g', () => v.it('a', f))":    "[g a]",
		"const {test: t} = require('vitest'); t('a', f)":                      "[a]",
		"const mine = test.extend({}); describe('g', () => { mine('a', f) })": "[g a]",
		"import {test} from '@playwright/test'; test('a', f)":                 "",
		"const test = require('tape'); test('a', f)":                          "",
		"test('a', f); function test() {}":                                    "",
		"describe('g', () => { const it = g(); it('a', f) })":                 "",
		"it.each([1])('n %i of $a.b', f); it.each(rows)('%s', f)":             "[n … of …][…]?",
		"it.each`a\n${1}`('$a', f); it('is ' + n, f); it(`100%s ${n}`, f)":    "[…][is …][100%s …]",
		"if (x) it('a', f); for (const n of x) { it('b', f) }":                "[a]?[b]?",
		"x.forEach((n) => it('a', f)); function make() { it('b', f) }":        "[a]?[b]?helper",
		"describe('g', () => { if (x) return; it('a', f) })":                  "[g a]?",
		"it.skipIf(x)('a', f); (x ? it : it.skip)('b', f); xit('c', f)":       "[a][b][c]xit",
		"it('a', {skip: true}, f); it.todo('b'); it.only.each([1])('c', f)":   "[a]skip[b]todo[c]it.only",
		"fdescribe('g', function () { it('a', () => <p>it('no')</p>) })":      "[g a]fdescribe",
		"describe.skip('g', () => { it.only('a', f) })":                       "[g a]skip",
		"it('flow', (n: number) => {}); /x/.test('a'); test.setTimeout(1)":    "[flow]",
	} {
		file, err := Parse("a.js", text, isVitest)
		got := ""
		for _, test := range file.Tests {
			got += fmt.Sprint(test.Titles) + map[bool]string{true: "?"}[test.Unsure] + map[bool]string{true: "helper"}[test.Helper] + test.Skip
		}
		if got += file.Focus; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAnOnlyBehindAConditionIsSeen(t *testing.T) {
	got, err := Parse("a.js", "const one = process.env.CI ? test : test.only; one('a', f); test('b', f)", isVitest)
	if err != nil || got.Focus != "test.only" || len(got.Tests) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}
