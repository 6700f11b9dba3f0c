package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"repro/orchestrator/suggest"
)

// canonical spells a key as its flag does.
func canonical(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(key), "_", "-"))
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// eachEntry visits a mapping whose keys are the user's own names.
func eachEntry(n *yaml.Node, visit func(name string, value *yaml.Node) error) error {
	if n = resolved(n); n.Kind != yaml.MappingNode && !isNull(n) {
		return fmt.Errorf("line %d: expected `key: value` entries, with a space after each colon", n.Line)
	}
	var entries map[string]yaml.Node
	if err := n.Decode(&entries); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := visit(name, resolved(new(entries[name]))); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// eachKey visits a mapping whose keys must be among known, in any case, with - or _.
func eachKey(n *yaml.Node, known []string, visit func(key string, value *yaml.Node) error) error {
	seen := map[string]bool{}
	return eachEntry(n, func(name string, value *yaml.Node) error {
		key := canonical(name)
		switch {
		case !slices.Contains(known, key):
			if near := suggest.Nearest(key, known); near != "" {
				return fmt.Errorf("unknown key; did you mean %s?", strings.ReplaceAll(near, "-", "_"))
			}
			return fmt.Errorf("unknown key; the keys here are %s", strings.ReplaceAll(strings.Join(known, ", "), "-", "_"))
		case seen[key]:
			return errors.New("this key is given twice")
		}
		seen[key] = true
		return visit(key, value)
	})
}

// settingTexts is texts, but also takes variables as a mapping.
func settingTexts(key string, n *yaml.Node) (values []string, err error) {
	if key != "env" || n.Kind != yaml.MappingNode {
		return texts(n)
	}
	err = eachEntry(n, func(name string, value *yaml.Node) error {
		if value.Kind != yaml.ScalarNode {
			return errors.New("expected a single value")
		}
		values = append(values, name+"="+value.Value)
		return nil
	})
	return values, err
}

// texts returns a value, or a list of them, as written.
func texts(n *yaml.Node) (values []string, err error) {
	items := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		items = n.Content
	}
	for _, item := range items {
		if item = resolved(item); item.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("line %d: expected a value or a list of values; quote text that holds a colon", item.Line)
		}
		if !isNull(item) {
			values = append(values, item.Value)
		}
	}
	return values, nil
}
