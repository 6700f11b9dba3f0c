package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"repro/lazy"
	"repro/orchestrator"
	"repro/orchestrator/audit"
	"repro/profiles"
)

// FileName is the name of the configuration file.
const FileName = "repro.yaml"

const maxFileSize = 1 << 20

// fileLists are the keys that only the file has, and that hold lists of text.
var fileLists = []string{"target", "setup", "include", "pass-env", "forward", "before-each"}

// A file is a repro.yaml. It is read through YAML's syntax tree and only then
// handed to viper, which would fold the case of variable names and read a umask as a number.
type file struct {
	name     string // for messages
	dir      string // relative to the repository
	values   map[string]any
	images   map[string]orchestrator.ImageChoice
	profiles []profiles.Entry
	fetch    map[string][]string
	excuses  []audit.Excuse

	kubernetes Kubernetes
}

// findFile reads the nearest repro.yaml from dir up to the root. Without one, the result is empty.
func findFile(root, dir string) (*file, error) {
	for at := dir; ; at = path.Dir(at) {
		f := &file{name: path.Join(at, FileName), dir: at, values: map[string]any{}}
		in, err := os.Open(filepath.Join(root, f.name))
		if errors.Is(err, fs.ErrNotExist) {
			if at == "." {
				return f, nil
			}
			continue
		}
		if err == nil {
			err = errors.Join(f.read(in), in.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		return f, nil
	}
}

func (f *file) read(in io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(in, maxFileSize+1))
	if err != nil {
		return err
	}
	if len(data) > maxFileSize {
		return errors.New("it is larger than 1 MiB")
	}
	var top, more yaml.Node
	dec := yaml.NewDecoder(bytes.NewReader(data))
	if err := dec.Decode(&top); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return explain(err, data)
	}
	if err := dec.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || !isNull(more.Content[0])) {
		return errors.New("it holds more than one YAML document; remove the `---` between them")
	}
	known := slices.Concat(fileLists, []string{"images", "profiles", "fetch", "excuse", KubernetesBackend})
	for _, key := range Keys {
		known = append(known, key.Name)
	}
	return eachKey(top.Content[0], known, f.set)
}

// pitfalls are what pasting brings in, and what YAML's own messages do not name.
var pitfalls = []struct {
	pattern lazy.Regexp
	what    string
}{
	{lazy.MustCompile(`(?m)^ *\t`), "is indented with a tab; use spaces"},
	{lazy.MustCompile(`\x{a0}`), "has a no-break space; use a plain one"},
	{lazy.MustCompile("(?m)^```"), "is a Markdown fence; remove it"},
}

func explain(err error, data []byte) error {
	for _, p := range pitfalls {
		if at := p.pattern().FindIndex(data); at != nil {
			return fmt.Errorf("line %d %s (%w)", 1+bytes.Count(data[:at[0]], []byte("\n")), p.what, err)
		}
	}
	return err
}

func (f *file) set(key string, n *yaml.Node) error {
	switch key {
	case "images":
		f.images = map[string]orchestrator.ImageChoice{}
		return eachEntry(n, f.setImage)
	case "profiles":
		return eachEntry(n, f.addProfile)
	case "excuse":
		return eachEntry(n, f.addExcuse)
	case KubernetesBackend:
		return f.kubernetes.read(n)
	case "fetch":
		f.fetch = map[string][]string{}
		return eachKey(n, []string{"network", "pass-env", "files"}, func(key string, n *yaml.Node) (err error) {
			f.fetch[key], err = texts(n)
			return err
		})
	}
	values, err := settingTexts(key, n)
	if len(values) > 0 {
		f.values[key] = values
	}
	return err
}

func (f *file) setImage(name string, n *yaml.Node) error {
	if slices.Contains(profiles.Libcs, canonical(name)) {
		name = canonical(name)
	}
	if n.Kind == yaml.ScalarNode {
		_, err := profiles.Base().With("image", n.Value)
		f.images[name] = orchestrator.ImageChoice{Name: strings.TrimSpace(n.Value)}
		return err
	}
	paths := map[string]string{"context": f.dir}
	err := eachKey(n, []string{"dockerfile", "context"}, func(key string, n *yaml.Node) (err error) {
		paths[key], err = f.repoPath(n.Value)
		return err
	})
	if err == nil && paths["dockerfile"] == "" {
		err = errors.New("give an image's name, or {dockerfile: PATH}")
	}
	f.images[name] = orchestrator.ImageChoice{Dockerfile: paths["dockerfile"], Context: paths["context"]}
	return err
}

// repoPath turns a path in the file into one from the repository's root.
func (f *file) repoPath(name string) (string, error) {
	joined := path.Join(f.dir, name)
	if name == "" || path.IsAbs(name) || !filepath.IsLocal(joined) {
		return "", fmt.Errorf("%q is not a relative path within the repository", name)
	}
	return joined, nil
}

func (f *file) addProfile(name string, n *yaml.Node) error {
	if strings.EqualFold(name, profiles.HostName) || strings.ContainsAny(name, ", =") {
		return errors.New("a profile's name cannot be host, or hold a comma, a space or =")
	}
	p, scoped := profiles.Base(), false
	err := eachKey(n, profiles.Names(), func(factor string, n *yaml.Node) error {
		values, err := settingTexts(factor, n)
		if len(values) > 1 && factor != "env" {
			return errors.New("a profile takes one value for each factor")
		}
		for _, value := range values {
			if err == nil {
				p, err = p.With(factor, value)
			}
		}
		scoped = scoped || factor == "scope"
		return err
	})
	if p.Name = name; !scoped {
		p = p.WidenForShuffle()
	}
	f.profiles = append(f.profiles, profiles.Entry{Profile: p, About: "from " + f.name})
	return err
}
