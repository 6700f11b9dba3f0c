package node

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

var (
	drive     = lazy.MustCompile(`^/?[A-Za-z]:/`)
	stepsUp   = lazy.MustCompile(`^(\.\.?/)+`)
	inModules = lazy.MustCompile(`(^|/)node_modules/`)
)

// slashed turns a file URL, or a path of Windows, into a plain one.
func slashed(printed string) string {
	if u, err := url.Parse(printed); err == nil && u.Scheme == "file" {
		printed = u.Path
	}
	return drive().ReplaceAllString(strings.ReplaceAll(printed, `\`, "/"), "/")
}

// ending returns the longest end of another machine's path that is a file of the repository, or "".
func (t triager) ending(absolute string) string {
	for rest, more := absolute, !inModules().MatchString(absolute); more; _, rest, more = strings.Cut(rest, "/") {
		if !path.IsAbs(rest) && t.has(rest) {
			return path.Clean(rest)
		}
	}
	return ""
}

// spelledAs returns the source files that a printed path could mean, wherever the runner started.
func (t triager) spelledAs(printed string) []string {
	tail := stepsUp().ReplaceAllString(printed, "")
	return slices.DeleteFunc(slices.Clone(t.byBase[path.Base(printed)]), func(file string) bool {
		if path.IsAbs(printed) {
			return file != t.ending(printed)
		}
		return !strings.HasSuffix("/"+file, "/"+tail)
	})
}

// rootOf returns where the CI machine had the repository, or "" if the log does not show it.
func (t triager) rootOf(f Failure, file string) string {
	paths := []string{f.File, path.Join(f.Folder, f.File)}
	for _, frame := range f.Frames {
		paths = append(paths, slashed(frame.File))
	}
	for _, m := range deepPath().FindAllStringSubmatch(f.Message, -1) {
		paths = append(paths, m[1])
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return !path.IsAbs(name) })
	// The test's own file is the surest, as another path may end like one of the repository by chance.
	for _, own := range []bool{true, false} {
		for _, name := range paths {
			if found := t.ending(name); found == file || !own && sourceFile().MatchString(found) {
				return strings.TrimSuffix(name, "/"+found)
			}
		}
	}
	return ""
}

// stackOf returns a failure's stack as V8 would print it with the repository at root.
func (t triager) stackOf(f Failure, file, root string) string {
	// Frames start at the project's root, which need not be where the file's own path does.
	base, ok := plugins.Upwards(path.Dir(file), func(dir string) bool {
		return slices.ContainsFunc(f.Frames, func(frame Frame) bool { return path.Join(dir, slashed(frame.File)) == file })
	})
	if owner, _ := t.suiteOf(file); !ok {
		base, _ = plugins.Upwards(path.Dir(file), func(dir string) bool { return path.Join(dir, f.File) == file })
		base = cmp.Or(base, owner.Dir)
	}
	var stack strings.Builder
	for _, frame := range f.Frames {
		name := slashed(frame.File)
		if !path.IsAbs(name) && !strings.Contains(name, ":") && !strings.HasPrefix(path.Join(base, name), "../") {
			name = root + "/" + path.Join(base, name)
		} else if root == "" {
			continue
		}
		fmt.Fprintf(&stack, "    at %s (%s:1:1)\n", cmp.Or(frame.Function, "<anonymous>"), name)
	}
	return stack.String()
}
