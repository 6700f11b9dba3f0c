package orchestrator

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"repro/orchestrator/hunt"
	"repro/orchestrator/recipe"
	"repro/orchestrator/record"
	"repro/profiles"
)

// Save implements hunt.Lab.
func (l *lab) Save(d *record.Diagnosis, c *hunt.Condition) (err error) {
	if !slices.Contains(l.run.Diagnoses, d) {
		l.run.Diagnoses = append(l.run.Diagnoses, d)
	}
	d.Story = l.shown(strings.TrimSpace(d.Story))
	for i := range d.Causes {
		// These values are not secrets, even where a variable holds them too.
		if cause := &d.Causes[i]; cause.Kind != "timezone" && cause.Kind != "locale" {
			l.quote(cause)
			cause.Name = l.shown(cause.Name)
		}
	}
	if c != nil {
		d.Recipe = l.recipePath(d)
		if err = l.recipeFor(d, *c).Write(d.Recipe); err != nil {
			d.Recipe, err = "", fmt.Errorf("save the recipe: %w", err)
		}
	}
	l.writer.Save(l.run)
	return err
}

// quote gives a delay its line of source, if that file is tracked.
func (s *session) quote(cause *record.Cause) {
	const around, widest = 3, 200
	file, digits, _ := strings.CutLast(cause.Name, ":")
	if cause.Kind != profiles.Delay || cause.Around != nil || !slices.Contains(s.tree.Files(), file) {
		return
	}
	number, _ := strconv.Atoi(digits)
	data, _ := os.ReadFile(filepath.Join(s.readable, file))
	for i, text := range strings.Split(string(data), "\n") {
		if line := (record.Line{Number: i + 1}); line.Number >= number-around && line.Number <= number+around {
			line.Text = strings.ToValidUTF8(s.masker.Mask(strings.TrimRight(text[:min(len(text), widest)], "\r")), "")
			if cause.Around = append(cause.Around, line); line.Number == number {
				cause.Source = strings.TrimSpace(line.Text)
			}
		}
	}
}

func (l *lab) recipePath(d *record.Diagnosis) string {
	switch {
	case l.out.Out == "":
		return filepath.Join(l.out.Dir, l.run.ID+"-"+d.Failure.Signature+".yaml")
	case d == l.run.Diagnoses[0]:
		return l.out.Out
	}
	ext := filepath.Ext(l.out.Out)
	return strings.TrimSuffix(l.out.Out, ext) + "-" + d.Failure.Signature + ext
}

func (l *lab) recipeFor(d *record.Diagnosis, c hunt.Condition) recipe.Recipe {
	masked := func(words []string) (list []string) {
		for _, word := range words {
			list = append(list, l.masker.MaskName(word))
		}
		return list
	}
	r := recipe.Recipe{
		Test: d.Failure.Test, Signature: d.Failure.Signature, Message: d.Failure.Message[:min(len(d.Failure.Message), 1000)], Causes: d.Causes,
		Driver: l.project.info.Name, Dir: l.targetDir, Target: masked(l.target), BuildArgs: masked(l.BuildArgs), TestArgs: masked(l.TestArgs),
		Host: c.Host || c.HostSystem, After: c.Peers, Seed: c.Seed, Commit: l.run.Commit, Failed: d.Failed, Attempts: d.Attempts,
	}
	if r.Message = strings.ToValidUTF8(r.Message, ""); len(l.project.Tests) > 0 && len(l.project.Parts) == 0 {
		r.Dir, r.Target = l.project.Dir, masked(l.project.Tests) // as any clone spells them
	}
	if r.Host { // the test may have quoted any of the user's files
		r.Message = ""
	}
	if l.Command != nil {
		r.Command, r.JUnit = masked(l.Command.Argv), l.Command.Reports
	}
	if !r.Host {
		image, _, _ := l.imageFor(context.Background(), l.project, c.Profile)
		c.Profile.Env = maps.Clone(c.Profile.Env)
		for name, value := range c.Profile.Env {
			c.Profile.Env[name] = l.masker.Mask(value)
		}
		if r.SetProfile(c.Profile); c.Profile.Stall+c.Profile.Delay != "" {
			r.MaxStall = l.allowance()
		}
		r.Image = image.Name
	}
	for _, f := range c.Left {
		name, _ := l.paths().Name(f.Path)
		r.Leftover = append(r.Leftover, name)
	}
	if r.Patch = l.patch; l.masker.MaskName(r.Patch) != r.Patch || len(r.Patch) > recipe.MaxSize/2 {
		r.Patch = ""
		l.note("The recipe lacks your uncommitted changes, which hold a secret or are too large. Commit them and hunt again.")
	}
	return r
}
