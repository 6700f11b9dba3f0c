package profiles

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct {
		names  []string
		values map[string][]string
		want   string
	}{
		{nil, nil, "clean starved"},
		{nil, map[string][]string{"cpus": {"0.5", "2", "0.50"}, "image": {"a", "b"}}, "cpus=0.5,image=a cpus=0.5,image=b cpus=2,image=a cpus=2,image=b"},
		{[]string{"Foreign"}, map[string][]string{"memory": {"1024M"}}, "foreign,memory=1g"},
		{nil, map[string][]string{"env": {"B=2", "a=1"}}, "env=B=2 a=1"},
	} {
		list, err := Builtin().Expand(c.names, c.values)
		var names []string
		for _, p := range list {
			names = append(names, p.Name)
		}
		if got := strings.Join(names, " "); err != nil || got != c.want {
			t.Errorf("Expand(%v, %v) = %q, %v; want %q", c.names, c.values, got, err, c.want)
		}
	}
}

func TestBadValueNamesItsFactor(t *testing.T) {
	for factor, values := range map[string][]string{
		"cpus": {"0", "-1", "NaN", "Inf", "half", ""}, "cores": {"1.5"}, "memory": {"512", "lots"}, "umask": {"088", "1000"},
		"timezone": {"../../etc/passwd"}, "user": {"alice"}, "env": {"NAME", "1=2"}, "image": {"-x", "a b"}, "repeat": {"0"},
	} {
		for _, value := range values {
			_, err := Builtin().Expand(nil, map[string][]string{factor: {value}})
			if bad, ok := errors.AsType[*SettingError](err); !ok || bad.Key != factor {
				t.Errorf("%s=%q gave %v", factor, value, err)
			}
		}
	}
}

func TestShuffleTakesThePackageUnlessTold(t *testing.T) {
	for scope, values := range map[string]map[string][]string{
		ScopePackage: {"order": {"shuffle"}}, ScopeTest: {"order": {"shuffle"}, "scope": {"test"}},
	} {
		if list, _ := Builtin().Expand(nil, values); list[0].Scope != scope {
			t.Errorf("%v gave the scope %s", values, list[0].Scope)
		}
	}
}

func TestNamingAnOptionalFactorRequiresIt(t *testing.T) {
	chosen, _ := Builtin().Expand([]string{"foreign"}, nil)
	named, _ := Builtin().Expand([]string{"foreign"}, map[string][]string{"locale": {"tr_TR.UTF-8"}})
	if chosen[0].Requires("locale") || !named[0].Requires("locale") {
		t.Error("only a locale that the user named is required")
	}
}

func TestEnvironPrecedence(t *testing.T) {
	p, _ := Base().With("timezone", "Asia/Tokyo")
	env := p.Environ([]string{"TZ=Europe/Berlin", "CI=no"})
	if env[len(env)-1] != "TZ=Asia/Tokyo" || slices.Index(env, "CI=no") < slices.Index(env, "CI=true") {
		t.Errorf("wrong order: %v", env)
	}
}

func TestWrittenFormReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Base()
		p.CPUs = float64(rapid.IntRange(1, 6400).Draw(t, "cpus")) / 100
		p.Memory = rapid.Int64Range(minMemory, 1<<40).Draw(t, "memory")
		p.Umask = rapid.IntRange(0, 0o777).Draw(t, "umask")
		p.Env = map[string]string{"a_B": strconv.Itoa(rapid.Int().Draw(t, "value"))}
		q := Base()
		for _, setting := range p.Settings() {
			factor, value, _ := strings.Cut(setting, "=")
			var err error
			if q, err = q.With(factor, value); err != nil {
				t.Fatal(err)
			}
		}
		if len(p.Diff(q)) > 0 || len(p.Without(Names()...).Diff(Base())) > 0 {
			t.Fatalf("%+v read back as %+v", p, q)
		}
	})
}
