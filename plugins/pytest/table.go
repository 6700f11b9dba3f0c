package pytest

import (
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// A table is a part of a TOML file. What is absent, or of another type, reads as empty.
type table map[string]any

func parseTOML(text string) (t table, err error) {
	err = toml.Unmarshal([]byte(text), (*map[string]any)(&t))
	return t, err
}

func asTable(value any) table {
	t, _ := value.(map[string]any)
	return t
}

func (t table) at(keys ...string) table {
	for _, key := range keys {
		t = asTable(t[key])
	}
	return t
}

func (t table) keys() []string { return slices.Sorted(maps.Keys(t)) }

func (t table) text(key string) string {
	text, _ := t[key].(string)
	return text
}

// list reads a single value as a list of one.
func (t table) list(key string) []any {
	if values, ok := t[key].([]any); ok || t[key] == nil {
		return values
	}
	return []any{t[key]}
}

func (t table) texts(key string) (texts []string) {
	for _, value := range t.list(key) {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
