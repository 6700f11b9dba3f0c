package hunt

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/orchestrator/lend"
	"repro/orchestrator/verdict"
	"repro/plugins"
	"repro/profiles"
	"repro/workers/wire"
)

// loans lends a worker all that the host has and the test asks for, and returns that as changes.
func (h *hunter) loans(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
	if h.Machine == nil {
		return nil, nil
	}
	h.Say("lending the host's files, variables, programs and settings to a clean worker")
	settings, err := h.usable(ctx, h.hostSettings())
	if err != nil {
		return nil, err
	}
	// A variable that the image sets, such as JAVA_HOME, may describe the image. So might any other.
	added, replaced := h.variables()
	for i, given := range [][]*change{slices.Concat(settings, added), slices.Concat(settings, added, replaced), nil} {
		if i == 1 && len(replaced) == 0 {
			continue
		}
		if changes, err := h.borrow(ctx, shows, given); err != nil || len(changes) > 0 {
			return changes, err
		}
	}
	return nil, nil
}

// borrow runs attempts that get each file as they look for it, and each service once they have dialled it.
func (h *hunter) borrow(ctx context.Context, shows func(Attempt) bool, given []*change) ([]*change, error) {
	lender := &lend.Lender{Map: h.Paths}
	for {
		c := h.base.with(given...)
		c.Lender = lender.Answer
		b, err := h.try(ctx, c, 2, shows)
		if err != nil || len(b.Attempts) == 0 {
			return nil, err
		}
		last := b.Attempts[len(b.Attempts)-1]
		if _, tooLarge := lender.Lent(); len(tooLarge) > 0 {
			h.Note("Too large to lend: " + verdict.Some(tooLarge) + ".")
		}
		if i := slices.IndexFunc(b.Attempts, shows); i >= 0 {
			return h.enough(ctx, shows, given, lender, b.Attempts[i].Listed)
		}
		ports, outside := lend.Services(ctx, last.Dialed)
		before := len(given)
		for _, port := range slices.DeleteFunc(ports, func(port int) bool { return slices.Contains(c.Ports, port) }) {
			name := fmt.Sprint("localhost:", port)
			given = append(slices.Clip(given), &change{kind: "network", name: name, phrase: "with the host's service at " + name,
				apply: func(c *Condition) { c.Ports = append(c.Ports, port) }})
		}
		if len(given) == before && outside && c.Profile.Network != profiles.NetworkHost {
			given = append(slices.Clip(given), setting("network", profiles.NetworkHost))
		}
		if len(given) == before {
			return nil, nil
		}
	}
}

// enough lends ever more of what an attempt saw, until the effect shows. What it opened is far less than what it listed, and nearly always does.
func (h *hunter) enough(ctx context.Context, shows func(Attempt) bool, given []*change, lender *lend.Lender, listed []string) ([]*change, error) {
	steps := [][]string{nil, listed}
	if sample := lend.OneOfEachKind(listed); 10*len(sample) < len(listed) {
		steps = slices.Insert(steps, 1, sample)
	}
	for _, names := range steps {
		for _, name := range names {
			lender.File(name)
		}
		lent, _ := lender.Lent()
		if set, err := h.showing(ctx, shows, slices.Concat(given, h.fileChanges(lent, false))); err != nil || len(set) > 0 {
			return set, err
		}
	}
	return nil, nil
}

// variables returns a change for each of the host's: those that a worker lacks, and those that it has another value for.
func (h *hunter) variables() (added, replaced []*change) {
	pairs := lend.Variables(h.Machine.Environ)
	if !slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, "CI=") }) {
		added = []*change{variable("env", "CI", "without the variable CI", "CI")}
	}
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		c := variable("env", name, "with the host's variable "+name, pair)
		if slices.Contains(h.clean.Observed.Env, name) && name != "CI" {
			replaced = append(replaced, c)
		} else {
			added = append(added, c)
		}
	}
	return added, replaced
}

func variable(kind, name, phrase, pair string) *change {
	return &change{kind: kind, name: name, phrase: phrase, apply: func(c *Condition) { c.Env = append(c.Env, pair) }}
}

// hostSettings returns the settings in which the host differs from a clean worker.
func (h *hunter) hostSettings() (changes []*change) {
	host, clean := h.host.Observed, h.clean.Observed
	// A value that is no name, such as a zone's rules, is lent as the variable that it is.
	add := func(factor, value, pair string) {
		if p, err := h.base.Profile.With(factor, value); err != nil {
			changes = append(changes, variable(factor, value, "with "+pair, pair))
		} else if len(p.Diff(h.base.Profile)) > 0 {
			changes = append(changes, setting(factor, value))
		}
	}
	add("timezone", lend.Timezone(), "TZ="+lend.Timezone())
	locale := lend.Locale(h.Machine.Environ)
	for _, pair := range locale {
		if name, value, _ := strings.Cut(pair, "="); name == "LC_ALL" || name == "LANG" && len(locale) == 1 {
			add("locale", value, pair)
		} else {
			changes = append(changes, variable("locale", value, "with "+pair, pair))
		}
	}
	if len(locale) == 0 {
		changes = append(changes, variable("locale", "C", "without LANG", "LANG"))
	}
	add("umask", host.Umask, "")
	add("user", host.User, "")
	if host.Cores > clean.Cores {
		cores := setting("cores", strconv.Itoa(host.Cores))
		cores.apply = func(c *Condition) { c.Profile = c.Profile.Without("cpus", "cores") }
		changes = append(changes, cores)
	}
	return changes
}

// installed matches the folder of an installed package, whose files are one cause together.
var installed = lazy.MustCompile(`^.*?/(node_modules/(@[^/]+/)?[^/@]+|(site|dist)-packages/[^/]+)/`)

// fileChanges returns a change for each file or package. left marks those that an earlier attempt left.
func (h *hunter) fileChanges(files []wire.File, left bool) (changes []*change) {
	groups, folders := map[string][]wire.File{}, map[string]*change{}
	var order []string
	programs := slices.DeleteFunc(slices.Clone(files), func(f wire.File) bool { return f.Link == "" })
	for _, f := range files {
		key := f.Path
		if dir := installed().FindString(f.Path + "/"); dir != "" {
			key = path.Clean(dir)
		}
		for _, program := range programs {
			if plugins.Within(strings.TrimSuffix(path.Dir(program.Link), "/bin"), f.Path) {
				key = program.Path
			}
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], f)
	}
	for _, key := range order {
		c := h.fileChange(key, groups[key], left)
		// A file brings its folders along, and one of those may be all that is needed.
		if parent := folders[path.Dir(key)]; parent != nil {
			c.simpler = append(slices.Clip(parent.simpler), parent)
		}
		if groups[key][0].Mode.IsDir() {
			folders[key] = c
		}
		changes = append(changes, c)
	}
	return changes
}

func (h *hunter) fileChange(key string, files []wire.File, left bool) *change {
	name, isProgram := h.Paths.Name(key)
	switch {
	case left:
		phrase := "after an earlier run left "
		if files[0].Removed {
			phrase = "after an earlier run removed "
		}
		return &change{kind: verdict.Leftover, name: name, phrase: phrase + name, apply: func(c *Condition) { c.Left = append(c.Left, files...) }}
	case isProgram:
		return &change{kind: verdict.Tool, name: name, phrase: "with the host's program " + name, apply: func(c *Condition) { c.Files = append(c.Files, files...) }}
	}
	return &change{kind: verdict.File, name: name, phrase: "with the host's " + name, apply: func(c *Condition) { c.Files = append(c.Files, files...) }}
}

// products are the folders that tools fill, which a build makes for itself.
var products = []string{"node_modules", ".venv", "venv", "target", "build", ".gradle", "__pycache__", ".tox", ".idea"}

// untracked gives the build the repository's untracked and ignored files.
func (h *hunter) untracked(ctx context.Context, shows func(Attempt) bool) ([]*change, error) {
	if h.Machine == nil {
		return nil, nil
	}
	var changes []*change
	for _, name := range h.Machine.Others {
		if !slices.Contains(products, path.Base(name)) {
			changes = append(changes, h.included(path.Clean(name)))
		}
	}
	return h.showing(ctx, shows, changes)
}

func (h *hunter) included(name string) *change {
	c := &change{kind: verdict.File, name: name, phrase: "with the host's " + name, apply: func(c *Condition) { c.Include = append(c.Include, name) }}
	c.parts = func(context.Context, Condition) (parts []*change, _ error) {
		entries, _ := os.ReadDir(filepath.Join(h.Paths.Root, name))
		for _, entry := range entries {
			parts = append(parts, h.included(path.Join(name, entry.Name())))
		}
		return parts, nil
	}
	return c
}

// together puts one change in the place of a set's files, which are too many to confirm one by one.
func together(set []*change) []*change {
	rest := slices.DeleteFunc(slices.Clone(set), func(c *change) bool { return c.kind == verdict.File })
	files := slices.DeleteFunc(slices.Clone(set), func(c *change) bool { return c.kind != verdict.File })
	if len(files) <= maxParts {
		return set
	}
	dir := files[0].name
	for _, f := range files {
		for !plugins.Within(dir, f.name) && dir != path.Dir(dir) {
			dir = path.Dir(dir)
		}
	}
	return append(rest, &change{kind: verdict.File, name: dir, phrase: "with the host's files in " + dir, apply: func(c *Condition) { *c = c.with(files...) }})
}
