package jvm

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm/classfile"
	"repro/plugins/jvm/sites"
)

// instrument takes class files and jars by their paths in the repository, and returns those that got sites.
// Only classes whose source is in the repository get any, which leaves out libraries and most generated code.
func instrument(files map[string][]byte, sources sourceIndex) (changed map[string][]byte, all []plugins.Site, err error) {
	type origin struct{ file, member string }
	var classes []sites.Class
	var origins []origin
	add := func(from origin, data []byte) {
		if c, err := classfile.Parse(data); err == nil {
			if source := sources.find(c, from.file); source != "" {
				classes, origins = append(classes, sites.Class{Class: c, File: source}), append(origins, from)
			}
		}
	}
	jars := map[string]*zip.Reader{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) == ".class" {
			add(origin{file: name}, files[name])
		} else if jars[name] = openUnsigned(files[name]); jars[name] != nil {
			for _, member := range jars[name].File {
				if path.Ext(member.Name) == ".class" {
					data, _ := fs.ReadFile(jars[name], member.Name)
					add(origin{name, member.Name}, data)
				}
			}
		}
	}
	rewritten, all := sites.Place(classes)
	changed, members := map[string][]byte{}, map[string]map[string][]byte{}
	for i, from := range origins {
		switch {
		case rewritten[i] == nil:
		case from.member == "":
			changed[from.file] = rewritten[i]
		case members[from.file] == nil:
			members[from.file] = map[string][]byte{from.member: rewritten[i]}
		default:
			members[from.file][from.member] = rewritten[i]
		}
	}
	for name, replacements := range members {
		if changed[name], err = repack(jars[name], replacements); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return changed, all, nil
}

// openUnsigned returns nil for what is no jar, and for one whose signature a change would break.
func openUnsigned(data []byte) *zip.Reader {
	jar, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	if signatures, _ := fs.Glob(jar, "META-INF/*.SF"); len(signatures) > 0 {
		return nil
	}
	return jar
}

func repack(jar *zip.Reader, replacements map[string][]byte) ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, member := range jar.File {
		data, replaced := replacements[member.Name]
		if !replaced && !strings.HasSuffix(member.Name, "/") { // Java compresses a folder's entry, which Copy refuses
			if err := w.Copy(member); err != nil {
				return nil, err
			}
			continue
		}
		file, err := w.Create(member.Name)
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}
