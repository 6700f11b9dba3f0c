// Package sites puts pause sites into compiled classes.
//
// A site is a call of the launcher's Pause. It stands before each step that
// another thread can notice, before the first step that follows
// synchronisation, and where a lambda or a thread's body begins. Lines, frames
// and members stay as they are, so agents such as JaCoCo and Mockito take the
// classes as they would any other.
package sites

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm/classfile"
)

const runtimeClass, runtimeMethod = "repro.launcher.Pause", "at"

// A Class is one of the project's own.
type Class struct {
	*classfile.Class
	File string // its source, relative to the repository
}

// Place returns the new file of each class, which is nil for one that got no site, and all their sites.
// The order of the classes must not change from build to build.
func Place(classes []Class) (files [][]byte, sites []plugins.Site) {
	p, twins := newProgram(classes), map[string]int{}
	for _, c := range classes {
		editor := c.Edit(runtimeClass, runtimeMethod)
		// Compilers list lambdas in orders of their own.
		for _, m := range slices.SortedStableFunc(slices.Values(c.Methods), func(a, b classfile.Method) int { return cmp.Compare(a.Line, b.Line) }) {
			var own []plugins.Site
			keys, function := map[int]uint64{}, functionName(c.Name, m.Name)
			for _, s := range p.spots(c.Class, m) {
				twins[function+s.anchor]++
				s.ID, s.File = plugins.SiteID(function, fmt.Sprint(s.anchor, " ", twins[function+s.anchor])), c.File
				keys[s.at], _ = strconv.ParseUint(plugins.SiteKey(s.ID), 16, 64)
				own = append(own, s.Site)
			}
			if len(own) > 0 && editor.Insert(m, keys) {
				sites = append(sites, own...)
			} else if twins[function]++; twins[function] == 1 {
				// No call stands for this one. It shows that the function is there, should a fix leave it nothing to pause at.
				sites = append(sites, plugins.Site{ID: plugins.SiteID(function, ""), File: c.File})
			}
		}
		files = append(files, editor.Bytes())
	}
	return files, sites
}

// counted matches what compilers number, in the names of anonymous classes and of lambdas.
var counted = lazy.MustCompile(`^lambda\$|\$lambda[$-]\d+|\$\d+`)

// functionName gives a lambda the name of the method around it, since its own changes with every lambda before it.
func functionName(class, method string) string {
	if method == "<init>" {
		method = "new"
	}
	return counted().ReplaceAllString(class, "") + "." + counted().ReplaceAllString(method, "")
}
