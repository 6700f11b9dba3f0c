package profiles

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

//go:embed builtin.yaml
var builtinYAML []byte

// maxProfiles bounds what a list of flags can multiply out to.
const maxProfiles = 64

// Defaults names the profiles used when the user chose none.
var Defaults = []string{"clean", "starved"}

// An Entry is a profile that can be chosen by name.
type Entry struct {
	Profile
	About string
}

// A Catalog lists the profiles that can be chosen by name.
type Catalog []Entry

// Builtin returns the profiles that come with repro.
func Builtin() Catalog {
	var specs []struct {
		Name, About string
		Set         map[string]string
		Optional    []string
	}
	must(yaml.Unmarshal(builtinYAML, &specs))
	var catalog Catalog
	for _, spec := range specs {
		p := Base()
		for factor, value := range spec.Set {
			var err error
			p, err = p.With(factor, value)
			must(err)
		}
		p.Name, p.Optional = spec.Name, spec.Optional
		catalog = append(catalog, Entry{p, spec.About})
	}
	return catalog
}

func must(err error) {
	if err != nil {
		panic("profiles: builtin.yaml: " + err.Error())
	}
}

// Add returns c with e in it, in place of any profile of the same name.
func (c Catalog) Add(e Entry) Catalog {
	return append(slices.DeleteFunc(slices.Clone(c), func(old Entry) bool { return strings.EqualFold(old.Name, e.Name) }), e)
}

// Names lists the profiles' names.
func (c Catalog) Names() []string {
	names := make([]string, len(c))
	for i, e := range c {
		names[i] = e.Name
	}
	return names
}

// A SettingError is a bad value for one key: a factor, or "profile".
type SettingError struct {
	Key string
	Err error
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Err.Error() }

// Expand returns one profile for each combination of a named profile and the
// values given for factors. With neither it returns the Defaults.
func (c Catalog) Expand(names []string, values map[string][]string) ([]Profile, error) {
	if len(names) == 0 && len(values) == 0 {
		names = Defaults
	}
	var list []Profile
	for _, name := range names {
		i := slices.IndexFunc(c, func(e Entry) bool { return strings.EqualFold(e.Name, name) })
		if i < 0 {
			return nil, &SettingError{"profile", fmt.Errorf("%q is not one of %s", name, strings.Join(c.Names(), ", "))}
		}
		list = append(list, c[i].Profile)
	}
	if len(list) == 0 {
		list = []Profile{Base()}
	}
	for _, f := range Factors {
		if len(values[f.Name]) == 0 {
			continue
		}
		var err error
		if list, err = cross(list, f, values[f.Name]); err != nil {
			return nil, &SettingError{f.Name, err}
		}
	}
	var unique []Profile
	for _, p := range list {
		if len(values["scope"]) == 0 && len(values["order"]) > 0 {
			p = p.WidenForShuffle()
		}
		if !slices.ContainsFunc(unique, func(q Profile) bool { return q.Name == p.Name }) {
			unique = append(unique, p)
		}
	}
	return unique, nil
}

// WidenForShuffle gives a shuffled profile the package as its scope, since a
// test that runs alone has no order. It is for users who named no scope.
func (p Profile) WidenForShuffle() Profile {
	if p.Order == OrderShuffle {
		p.Scope = ScopePackage
	}
	return p
}

func cross(list []Profile, f Factor, values []string) ([]Profile, error) {
	groups := slices.Collect(slices.Chunk(values, 1))
	if f.Accumulates {
		groups = [][]string{values}
	}
	if len(list)*len(groups) > maxProfiles {
		return nil, fmt.Errorf("these values make more than %d profiles", maxProfiles)
	}
	var crossed []Profile
	for _, from := range list {
		for _, group := range groups {
			p := from
			for _, value := range group {
				var err error
				if p, err = p.With(f.Name, value); err != nil {
					return nil, err
				}
			}
			p.Name = strings.TrimPrefix(p.Name+","+f.Name+"="+f.Get(p), ",")
			crossed = append(crossed, p)
		}
	}
	return crossed, nil
}
