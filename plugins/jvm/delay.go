package jvm

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"repro/plugins"
)

// Delaying is the part of a Preparation that brings the project's classes from the worker, and sends them back with pause sites.
// They take their old places, so whatever finds a class by its path still does.
type Delaying struct {
	Sites    string   // for Built.Sites
	LeftOut  []string // for Built.LeftOut
	Commands int
}

func (d *Delaying) next(turn plugins.Turn, forks []Fork) (run *plugins.Command, fault string) {
	switch d.Commands++; d.Commands {
	case 1:
		return weigh(turn.Layout, ownEntries(turn.Layout.Root, forks)), ""
	case 2:
		return d.collect(turn, ownEntries(turn.Layout.Root, forks)), ""
	case 3:
		return d.replace(turn)
	case 4:
		if turn.Last.Failed() {
			return nil, "could not place pause sites, for which a worker needs tar and base64: " + turn.Last.StartErr + turn.Last.Ending(string(turn.Last.Log))
		}
	}
	return nil, ""
}

// ownEntries returns what the class paths take from the repository, each one's own module first.
func ownEntries(root string, forks []Fork) (entries []string) {
	for _, f := range forks {
		for _, entry := range f.ClassPath {
			if strings.HasPrefix(entry, root+"/") && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func (d *Delaying) collect(turn plugins.Turn, entries []string) *plugins.Command {
	run := &plugins.Command{Dir: turn.Layout.Root}
	sizes, room := sizesIn(*turn.Last), collectable
	for _, entry := range entries {
		if sizes[entry] > room {
			d.LeftOut = append(d.LeftOut, fmt.Sprintf("pause sites in %s, as the project's classes exceed %d MiB", strings.TrimPrefix(entry, turn.Layout.Root+"/"), collectable>>20))
			continue
		}
		pattern := plugins.Literal(entry)
		if room -= sizes[entry]; path.Ext(entry) != ".jar" {
			pattern += "/**/*.class"
		}
		run.Collect = append(run.Collect, pattern)
	}
	return run
}

func (d *Delaying) replace(turn plugins.Turn) (run *plugins.Command, fault string) {
	files := map[string][]byte{}
	for name, data := range turn.Last.Files {
		files[strings.TrimPrefix(name, turn.Layout.Root+"/")] = data
	}
	changed, sites, err1 := instrument(files, newSourceIndex(turn.Source, turn.Files))
	archive, err2 := tarOf(changed)
	if err := errors.Join(err1, err2); err != nil {
		return nil, "could not place pause sites: " + err.Error()
	}
	d.Sites = path.Join(turn.Layout.Out, "jvm", "sites.json")
	encoded := path.Join(turn.Layout.Out, "jvm", "classes") // a command can write only text
	return &plugins.Command{
		Argv: []string{"sh", "-c", `base64 -d "$1" | tar -xof - && rm "$1"`, "sh", encoded}, Dir: turn.Layout.Root,
		Write: map[string]string{d.Sites: string(plugins.Pack(sites)), encoded: base64.StdEncoding.EncodeToString(archive)},
	}, ""
}

func tarOf(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name])), ModTime: time.Now().Add(-time.Second)})
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
