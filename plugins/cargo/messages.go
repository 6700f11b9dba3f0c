package cargo

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// compiled is what cargo's messages say of a build.
type compiled struct {
	Roots  map[string]string // test executable to the root file of its crate
	Errors map[string]string // root file to the compiler's errors
	// Packages, Crates and Files are those built from a path, and not from a registry or git.
	Packages, Crates, Files []string
	NewDependencies         bool
	// Generates is set if a build script or a macro of those may read files that cargo does not watch.
	Generates bool
}

type message struct {
	Reason    string
	PackageID string `json:"package_id"`
	Target    struct {
		Name    string
		Kind    []string
		SrcPath string `json:"src_path"`
	}
	Profile    struct{ Test bool }
	Executable string
	Filenames  []string
	Fresh      bool
	Message    struct{ Level, Rendered string }
}

func readMessages(stdout []byte) compiled {
	c := compiled{Roots: map[string]string{}, Errors: map[string]string{}}
	for line := range bytes.Lines(stdout) {
		var m message
		if json.Unmarshal(line, &m) != nil { // a procedural macro may print
			continue
		}
		local, root := strings.Contains(m.PackageID, "path+file:"), path.Clean(m.Target.SrcPath)
		if local {
			c.Packages = addOnce(c.Packages, packageName(m.PackageID))
		}
		switch {
		case m.Reason == "compiler-message" && strings.HasPrefix(m.Message.Level, "error"):
			// A library is compiled twice, with and without its tests.
			if !strings.Contains(c.Errors[root], m.Message.Rendered) {
				c.Errors[root] += m.Message.Rendered
			}
		case m.Reason != "compiler-artifact":
		case !local:
			c.NewDependencies = c.NewDependencies || !m.Fresh
		default:
			c.Crates, c.Files = addOnce(c.Crates, strings.ReplaceAll(m.Target.Name, "-", "_")), append(c.Files, m.Filenames...)
			c.Generates = c.Generates || slices.Contains(m.Target.Kind, "custom-build") || slices.Contains(m.Target.Kind, "proc-macro")
			if m.Profile.Test && m.Executable != "" {
				c.Roots[m.Executable] = root
			}
		}
	}
	return c
}

// packageName reads "name 1.0.0 (URL)", "URL#name@1.0.0", and "URL/name#1.0.0".
func packageName(id string) string {
	if name, _, old := strings.Cut(id, " "); old {
		return name
	}
	url, fragment, _ := strings.Cut(id, "#")
	if name, _, ok := strings.Cut(fragment, "@"); ok {
		return name
	}
	return path.Base(url)
}

func addOnce(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
