package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"repro/orchestrator/record"
	"repro/plugins"
)

func files(t *testing.T, dir string) (list string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		list += fmt.Sprintf("%s %x\n", path, sha256.Sum256(data))
		return err
	}))
	return list
}

// mustMerge also checks that the source stays as it was, and that a second merge changes nothing.
func mustMerge(t *testing.T, s *Store, dir string) Merged {
	t.Helper()
	source := files(t, dir)
	merged, err := s.Merge(t.Context(), dir)
	must(t, err)
	readMarks := regexp.MustCompile(`-shm \w+`) // the open store's own reading moves these
	once := readMarks.ReplaceAllString(files(t, s.dir), "")
	again, err := s.Merge(t.Context(), dir)
	must(t, err)
	same(t, again, fmt.Sprint(Merged{Skipped: merged.Added + merged.Replaced + merged.Skipped}))
	same(t, readMarks.ReplaceAllString(files(t, s.dir), ""), once)
	same(t, files(t, dir), source)
	return merged
}

// shard copies a store that is open, so its runs are still in the write-ahead log.
func shard(t *testing.T, s *Store) *Store {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(s.dir)))
	return mustOpen(t, dir)
}

func TestShardsAddUp(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	begin(t, s, "sweep", night(1)).arm("clean", "", "!A").finish()
	one, two := shard(t, s), shard(t, s)
	last := begin(t, one, "sweep", night(2).Add(time.Second)).arm("clean", "", "A", "!A").track("a", record.New).finish()
	begin(t, two, "sweep", night(2)).arm("starved", "", "A").arm("clean", "", "A").kill()
	renamed := mustMerge(t, s, one.dir).Renamed
	m := mustMerge(t, s, two.dir)
	same(t, fmt.Sprint(m.Added, m.Replaced, m.Skipped, renamed), "1 0 1 map[]")
	same(t, history(t, s), "p.A: 2026-03-01 clean 1/1, 2026-03-02 clean 1/3, 2026-03-02 starved 0/1 [a new]")
	run, a, err := s.Attempt(t.Context(), "", 2)
	same(t, fmt.Sprintln(run.ID, a.Log, err), last.ID+" !A <nil>\n")
}

func TestFurtherCopyReplaces(t *testing.T) {
	origin := mustOpen(t, t.TempDir())
	g := begin(t, origin, "sweep", night(1)).arm("clean", "", "!A").flush()
	s, early := shard(t, origin), shard(t, origin)
	same(t, history(t, s), "p.A: 2026-03-01 clean 1/1")
	g.arm("clean", "", "A").flush()
	same(t, mustMerge(t, s, origin.dir), "{0 1 0 map[]}")
	same(t, history(t, s), "p.A: 2026-03-01 clean 1/2")
	g.arm("clean", "", "A").track("a", record.New).finish()
	same(t, mustMerge(t, s, origin.dir), "{0 1 0 map[]}")
	same(t, mustMerge(t, s, early.dir), "{0 0 1 map[]}")
	same(t, history(t, s), "p.A: 2026-03-01 clean 1/3 [a new]")
	byTest, byProfile, err := s.Sampled(t.Context())
	same(t, fmt.Sprint(byTest, byProfile, err), "map[p.A:3] map[clean:3] <nil>")
	r, err := s.Result(t.Context(), g.ID)
	same(t, fmt.Sprint(r.Interrupted, err), "false <nil>")
}

func TestTakenIDIsReplacedEverywhere(t *testing.T) {
	s, other := mustOpen(t, t.TempDir()+"/my store"), mustOpen(t, t.TempDir())
	g := begin(t, other, "sweep", night(1)).arm("clean", "", "!A").track("a", record.New)
	name := g.ID + "-a.yaml"
	g.Invocation.Where = []string{"--store", "elsewhere"}
	g.Diagnoses = []*record.Diagnosis{{Failure: record.Case{Case: plugins.Case{Test: "p.A"}, Signature: "a"}, Attempt: 1, Recipe: "elsewhere/recipes/" + name}}
	g.finish()
	for store, text := range map[*Store]string{s: "ours", other: "theirs"} {
		must(t, os.Mkdir(filepath.Join(store.dir, RecipesDir), 0o700))
		must(t, os.WriteFile(filepath.Join(store.dir, RecipesDir, name), []byte(text), 0o600))
	}
	begin(t, s, "run", night(1)).finish()
	_, err := s.db.Exec("UPDATE runs SET id = ?", g.ID)
	must(t, err)
	id := mustMerge(t, s, other.dir).Renamed[g.ID]

	r, err := s.Result(t.Context(), id)
	must(t, err)
	recipe := filepath.Join(s.dir, RecipesDir, id+"-a.yaml")
	same(t, r.ID, id)
	same(t, r.Findings[0].Recipe, recipe)
	same(t, r.Findings[0].Log, shellquote.Join("repro", "show", id, "--attempt", "1", "--store", s.dir))
	same(t, r.Next, shellquote.Join("repro", "replay", recipe, "--store", s.dir))
	run, _, err := s.Attempt(t.Context(), id, 1)
	must(t, err)
	same(t, run.ID+run.Tracked[0].FirstRun+run.Diagnoses[0].Recipe, id+id+recipe)
	for path, want := range map[string]string{recipe: "theirs", filepath.Join(s.dir, RecipesDir, name): "ours"} {
		text, _ := os.ReadFile(path)
		same(t, string(text), want)
	}

	// A later night of that store still knows the run by its old ID.
	later := begin(t, other, "sweep", night(2))
	later.Tracked = []*record.Tracked{{Key: "a", Test: "p.A", State: record.Known, FirstSeen: night(1), FirstRun: g.ID}}
	later.finish()
	mustMerge(t, s, other.dir)
	all, err := s.Tracked(t.Context())
	must(t, err)
	r, err = s.Result(t.Context(), "")
	must(t, err)
	same(t, all[0].FirstRun+r.Earlier[0].FirstRun, id+id)
}

func TestOpenBeatsClosedAmongShards(t *testing.T) {
	for _, lead := range []time.Duration{-3 * time.Hour, time.Minute} { // the first straddles midnight
		s := mustOpen(t, t.TempDir())
		begin(t, s, "sweep", night(1)).track("hollow p.A", record.New).track("a", record.New).finish()
		one, two := shard(t, s), shard(t, s)
		begin(t, one, "sweep", night(3).Add(lead)).track("hollow p.A", record.Known).finish()
		begin(t, two, "sweep", night(3)).track("hollow p.A", record.Gone).track("a", record.Gone).finish()
		mustMerge(t, s, one.dir)
		mustMerge(t, s, two.dir)
		same(t, states(t, s), "[a gone since 3 hollow p.A known since 1]")
		// A sweep that knew of both may close it, however soon.
		begin(t, s, "sweep", night(3).Add(time.Hour)).track("hollow p.A", record.Gone).finish()
		same(t, states(t, s), "[a gone since 3 hollow p.A gone since 3]")
	}
}

func TestFormat1Merges(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	same(t, mustMerge(t, s, restore(t, 1)), "{2 0 0 map[]}")
	r, err := s.Result(t.Context(), "aaaa")
	must(t, err)
	byTest, _, err := s.Sampled(t.Context())
	if err != nil || r.Arms[0].Failed != 5 || byTest["subtests.TestOneFails/bad"] < 5 { // the killed run counts once it is a day old
		t.Errorf("%+v, %v, %v", r, byTest, err)
	}
}

func TestMergeRefuses(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	holding := func(text string) string {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, database), []byte(text), 0o600))
		return dir
	}
	link := t.TempDir() + "/link"
	must(t, os.Symlink(s.dir, link))
	for dir, want := range map[string]string{
		t.TempDir(): "not a store", t.TempDir() + "/absent": "not a store", holding("") + "/" + database: "not a store",
		holding(""): "not a store", holding(strings.Repeat("junk", 500)): "not a store", s.dir: "merged into", link: "merged into",
	} {
		_, err := s.Merge(t.Context(), dir)
		if _, ok := errors.AsType[SourceError](err); !ok || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("%s: %v", dir, err)
		}
	}
	for damage, want := range map[string]string{"PRAGMA user_version = 999": "newer repro", "UPDATE counts SET cells = '[[7,1,0]]' WHERE run = 2": "damaged"} {
		other := mustOpen(t, t.TempDir())
		begin(t, other, "run", night(1)).arm("clean", "", "!A").finish()
		begin(t, other, "run", night(2)).arm("clean", "", "!A").finish()
		_, err := other.db.Exec(damage)
		must(t, err)
		if _, err := s.Merge(t.Context(), other.dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("after %s: %v", damage, err)
		}
	}
	empty, err := s.Empty(t.Context())
	same(t, fmt.Sprint(empty, err), "true <nil>")
}
