package sites

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/plugins"
	"repro/profiles"
)

func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return string(out)
}

func goroot(t *testing.T) string { return strings.TrimSpace(run(t, ".", nil, "go", "env", "GOROOT")) }

func write(t *testing.T, name, text string) {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestProgram(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("pauses need Linux")
	}
	dir, sources := t.TempDir(), map[string][]byte{}
	names := []string{"awkward.go", "awkward_test.go", "kept.go"}
	for _, name := range names {
		text, _ := os.ReadFile("testdata/awkward/" + name)
		sources[name] = []byte("\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"))
		write(t, dir+"/"+name, string(sources[name]))
	}
	write(t, dir+"/go.mod", "module m\ngo 1.25\n")
	run(t, dir, nil, "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "plain")
	program := Place([]Package{{Path: "m", Dir: ".", Files: names, Kept: names[2:]}}, sources, goroot(t))
	for _, f := range program.Files {
		write(t, dir+"/"+f.Name, f.Text("m"))
	}
	for name, text := range program.Runtime(dir + "/visits") {
		write(t, filepath.Join(dir, Folder, name), text)
	}
	run(t, dir, nil, "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "paused")

	site := func(function string, n int) string {
		return slices.DeleteFunc(slices.Clone(program.Sites), func(s plugins.Site) bool { return profiles.Group(s.ID) != "awkward."+function })[n].ID
	}
	attempt := func(plan profiles.Plan, allowance time.Duration, args ...string) (string, map[string]plugins.Visit) {
		out := run(t, dir, []string{Variable + "=" + plugins.EncodePauses(plan, allowance), "GOMAXPROCS=1"}, append([]string{"./paused"}, args...)...)
		data, _ := os.ReadFile(dir + "/visits")
		visits := map[string]plugins.Visit{}
		for _, v := range plugins.ReadVisits(data) {
			visits[v.Key] = v
		}
		return out, visits
	}

	t.Run("means the same", func(t *testing.T) {
		const skip = "-test.skip=Overtaken"
		want := run(t, dir, nil, "./plain", skip)
		if got := run(t, dir, nil, "./paused", skip); got != want {
			t.Errorf("inert: got %s, want %s", got, want)
		}
		if _, err := os.Stat(dir + "/visits"); err == nil {
			t.Error("an inert program counted visits")
		}
		var everywhere profiles.Plan
		for _, s := range program.Sites {
			everywhere = append(everywhere, profiles.Pause{Site: s.ID, From: 1, To: 8, Length: 200 * time.Microsecond})
		}
		if got, visits := attempt(everywhere, time.Minute, skip); got != want || visits[plugins.SiteKey(site("TestBubble", 2))].Paused != 1 {
			t.Errorf("got %s, want %s, with %v", got, want, visits)
		}
	})
	t.Run("others run meanwhile", func(t *testing.T) {
		out, _ := attempt(profiles.Plan{{Site: site("TestOvertaken", 2), From: 1, Length: 50 * time.Millisecond}}, time.Second, "-test.run=Overtaken")
		if !strings.Contains(out, "overtaken true") {
			t.Error(out)
		}
	})
	hit := site("hit", 0)
	for name, c := range map[string]struct {
		plan          profiles.Plan
		count, paused int
	}{
		"a hot site closes":      {nil, plugins.MaxVisits, 0},
		"each test counts anew":  {profiles.Plan{{Site: hit, From: 2, To: 3, Length: time.Microsecond}}, plugins.MaxVisits, 4},
		"a late pause is made":   {profiles.Plan{{Site: hit, From: 9000, To: 9000, Length: time.Microsecond}}, 9000, 2},
		"the allowance holds":    {profiles.Plan{{Site: hit, From: 1, Length: 2 * time.Millisecond}}, plugins.MaxVisits, 3},
		"a long pause cut short": {profiles.Plan{{Site: hit, From: 1, Length: time.Hour}}, plugins.MaxVisits, 1},
	} {
		_, visits := attempt(c.plan, 5*time.Millisecond, "-test.run=Hot", "-test.count=2")
		if v := visits[plugins.SiteKey(hit)]; v.Count != c.count || v.Paused != c.paused {
			t.Errorf("%s: got %+v, want %d visits and %d pauses", name, v, c.count, c.paused)
		}
	}
}

func sitesOf(goroot, source string) []plugins.Site {
	return Place([]Package{{Path: "m", Dir: ".", Files: []string{"p.go"}}}, map[string][]byte{"p.go": []byte(source)}, goroot).Sites
}

// Each line's comment says which sites it has.
const marked = `package p
import ("context"; "sync"; "time"; "example.com/dep")
type T struct { mu sync.Mutex; n int; lock dep.Lock }
func (t *T) F(c chan int, cancel context.CancelFunc, at time.Time, own T) {
	n := 0 // plain
	n = int(len(c))
	own.n++
	t.n++ // plain
	if t.n > 0 { // plain
		n++
	}
	at.After(at) // plain
	t.mu.Lock() // sync
	defer t.mu.Unlock() // sync after
	n++ // sync
	n++
	d := 3 * time.Second / 2 // plain 1.5s
	d = time.Duration(n) * time.Second // plain 0s
	go func() { // sync
		_ = d // sync
		t.lock.Lock() // sync after
	}()
	select { // sync 5ms
	case <-time.After(5 * time.Millisecond):
		cancel() // sync after
	}
	n++ // sync
	for range c { // sync
	}
}
//go:nosplit
func g(c chan int) { c <- 1 }
`

func TestPlaces(t *testing.T) {
	got := map[int]string{}
	for _, s := range sitesOf(goroot(t), marked) {
		switch {
		case s.After:
			got[s.Line] += " after"
		case s.Sync:
			got[s.Line] += "sync"
		default:
			got[s.Line] += "plain"
		}
		if s.Clock {
			got[s.Line] += fmt.Sprint(" ", s.Limit)
		}
	}
	for i, line := range strings.Split(marked, "\n") {
		if _, want, _ := strings.Cut(line, " // "); got[i+1] != want {
			t.Errorf("%s: got %q", line, got[i+1])
		}
	}
}

func TestIDsSurviveEdits(t *testing.T) {
	ids := func(source string) (list []string) {
		for _, s := range sitesOf(goroot(t), source) {
			list = append(list, s.ID)
		}
		return list
	}
	before := ids(marked + `func h() { g("one", 1); g("one", 1) }`)
	after := ids(strings.NewReplacer("t.mu.Lock()", "g(c)\n\n t.mu. /* now */ Lock( )", "own.n++", "own.n--", "\n", "\r\n").Replace(marked) +
		"func h() {\ng(`two`,\n1,\n)\ng(\"\", 1)\n}")
	if len(plugins.Set(before)) != len(before) || len(after) != len(before)+1 || len(plugins.Set(before, after)) != len(after) || !strings.HasPrefix(before[0], "p.T.F/") {
		t.Errorf("%v became %v", before, after)
	}
}
