package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"repro/lazy"
	"repro/workers/wire"
)

// systemExtras lists the folders outside /usr that the system's own programs rest on:
// those of the loader's configuration below etc, and those of the C compilers on a search path.
// None overlaps a hidden folder, or covers one that a sandbox has for itself.
func systemExtras(ctx context.Context, etc, searchPath string, hidden []string) []string {
	dirs := slices.Concat(libraryDirs(etc), compilerDirs(ctx, "cc", searchPath), compilerDirs(ctx, "gcc", searchPath))
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool {
		target, err := filepath.EvalSymlinks(dir)
		return err != nil || taken(target) || taken(dir) || slices.ContainsFunc(hidden, func(own string) bool {
			resolved, _ := filepath.EvalSymlinks(own)
			return overlaps(dir, own) || overlaps(target, resolved)
		})
	})
}

func taken(dir string) bool {
	return slices.ContainsFunc(wire.SystemDirs, func(shown string) bool { return holds(shown, dir) }) ||
		slices.ContainsFunc(wire.ScratchDirs, func(own string) bool { return holds(dir, own) })
}

func holds(dir, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

func overlaps(a, b string) bool { return b != "" && (holds(a, b) || holds(b, a)) }

func libraryDirs(etc string) (dirs []string) {
	files, _ := filepath.Glob(filepath.Join(etc, "ld.so.conf.d/*.conf"))
	for _, file := range append(files, filepath.Join(etc, "ld.so.conf")) {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			if line, _, _ = strings.Cut(line, "#"); filepath.IsAbs(strings.TrimSpace(line)) {
				dirs = append(dirs, filepath.Clean(strings.TrimSpace(line)))
			}
		}
	}
	return dirs
}

// installedAt matches the prefix of GCC or Clang, and then GCC's target.
var installedAt = lazy.MustCompile(`(?m)^(?:install: |libraries: =)(/[^:\n]*?)/lib(?:64)?/(?:gcc/([^/\n]+)|clang)/`)

// compilerDirs asks the compiler itself, which sees through links and wrappers.
// It names only parts of the prefix, which other software may share.
func compilerDirs(ctx context.Context, name, searchPath string) (dirs []string) {
	for _, folder := range filepath.SplitList(searchPath) {
		program := filepath.Join(folder, name)
		target, err := filepath.EvalSymlinks(program)
		if err != nil {
			continue
		}
		if filepath.Dir(target) == "/usr/bin" { // the distribution's own
			return nil
		}
		ask := exec.CommandContext(ctx, program, "-print-search-dirs")
		ask.Env = []string{"PATH=" + searchPath}
		out, _ := ask.Output()
		if m := installedAt().FindStringSubmatch(string(out)); m != nil {
			for part := range strings.FieldsSeq("bin include lib lib64 libexec " + m[2]) {
				dirs = append(dirs, filepath.Join(m[1], part))
			}
		}
		break
	}
	return dirs
}
