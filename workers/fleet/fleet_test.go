package fleet

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"repro/workers"
)

// A fake is an engine whose agents say nothing.
type fake struct {
	name, arch, image          string
	meta                       []byte // of the snapshot that it has, if any
	slots                      atomic.Int64
	stopped, frozen, full, cut atomic.Bool
}

func (f *fake) Info() workers.Info {
	return workers.Info{Name: "docker", Machine: f.name, Local: strings.HasPrefix(f.name, "unix")}
}
func (f *fake) Architecture(context.Context) (string, error) { return f.arch, nil }
func (f *fake) Slots() int                                   { return int(f.slots.Load()) }
func (f *fake) Disconnect()                                  { f.cut.Store(true) }

func (f *fake) Ping(ctx context.Context) error {
	if f.stopped.Load() || f.cut.Load() {
		return errors.New("connection refused")
	} else if f.frozen.Load() {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (f *fake) Resolve(ctx context.Context, need workers.Need) (workers.Image, error) {
	return workers.Image{Name: need.Image, ID: f.image}, f.Ping(ctx)
}

func (f *fake) Find(context.Context, string, workers.Source) (workers.Snapshot, bool) {
	return workers.Snapshot{ID: f.name, Meta: f.meta}, f.meta != nil
}

func (f *fake) Build(ctx context.Context, _ workers.Image, _ workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	_, meta, err := build(ctx, nil, workers.Layout{})
	return workers.Snapshot{ID: f.name, Meta: meta}, err
}

func (f *fake) Download(context.Context, workers.Image, workers.Source) (*workers.Agent, error) {
	return &workers.Agent{}, nil
}

func (f *fake) Start(ctx context.Context, snapshot workers.Snapshot, _ workers.Limits) (*workers.Agent, error) {
	if f.full.Load() || snapshot.ID != f.name {
		return nil, errors.New("no room")
	} else if err := f.Ping(ctx); err != nil {
		return nil, err
	}
	f.slots.Add(1)
	return workers.Connect(strings.NewReader(""), io.Discard, nil, func() { f.slots.Add(-1) }), nil
}

type diary struct {
	mu    sync.Mutex
	lines []string
}

func (*diary) Transfer(string, int64, int64) {}

func (d *diary) Status(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lines = append(d.lines, text)
}

// saidOnce requires as many lines as parts, each with its part.
func (d *diary) saidOnce(t *testing.T, parts ...string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.EqualFunc(d.lines, parts, strings.Contains) {
		t.Errorf("said %q, want %q", d.lines, parts)
	}
}

// withPair runs a test on a clock of its own, with two engines that have the same snapshot.
func withPair(t *testing.T, test func(t *testing.T, f *Backend, a, b *fake, said *diary)) {
	synctest.Test(t, func(t *testing.T) {
		a, b, said := &fake{name: "unix-a", image: "1", meta: []byte("m")}, &fake{name: "ssh-b", image: "1", meta: []byte("m")}, &diary{}
		test(t, New(t.Context(), []Engine{a, b}, Options{Reporter: said}), a, b, said)
	})
}

func start(t *testing.T, f *Backend, machines ...string) (last *workers.Agent) {
	t.Helper()
	snapshot, _ := f.Find(t.Context(), "key", workers.Source{})
	for _, want := range machines {
		var err error
		if last, err = f.Start(t.Context(), snapshot, workers.Limits{}); err != nil || last.Machine != want {
			t.Fatalf("got %+v, %v; want a slot on %s", last, err, want)
		}
	}
	return last
}

func TestSlotGoesWhereThereAreFewest(t *testing.T) {
	withPair(t, func(t *testing.T, f *Backend, a, b *fake, said *diary) {
		if info := f.Info(); info.Name != "docker" || info.Machines != 2 || info.Local {
			t.Errorf("got %+v", info)
		}
		start(t, f, a.name, b.name, a.name, b.name).Close()
		start(t, f, b.name)
		a.full.Store(true)
		start(t, f, b.name, b.name)
		said.saidOnce(t, "unix-a refused")
	})
}

func TestLostEngines(t *testing.T) {
	withPair(t, func(t *testing.T, f *Backend, a, b *fake, said *diary) {
		snapshot, _ := f.Find(t.Context(), "key", workers.Source{})
		a.frozen.Store(true)
		if time.Sleep(maxSilence - time.Second); a.cut.Load() {
			t.Error("given up too soon")
		}
		if time.Sleep(pingEvery + 2*time.Second); !a.cut.Load() {
			t.Error("not given up")
		}
		start(t, f, b.name, b.name)
		b.stopped.Store(true)
		_, err := f.Start(t.Context(), snapshot, workers.Limits{})
		if err == nil || !strings.Contains(err.Error(), "unix-a was silent") || !strings.Contains(err.Error(), "ssh-b stopped: connection refused") {
			t.Errorf("got %v", err)
		}
		said.saidOnce(t, a.name, b.name)
	})
}

func TestImagesThatDiffer(t *testing.T) {
	withPair(t, func(t *testing.T, f *Backend, a, b *fake, said *diary) {
		id := func() string {
			image, err := f.Resolve(t.Context(), workers.Need{Image: "go"})
			must(t, err)
			return image.ID
		}
		same := id()
		b.image = "2"
		differing := id()
		a.stopped.Store(true)
		if after := id(); same != "1" || differing == "1" || differing == "2" || after != differing {
			t.Errorf("got %s, then %s, and after a loss %s", same, differing, after)
		}
		said.saidOnce(t, "go differs", "lost")
	})
}

func TestFindNeedsOneBuildEverywhere(t *testing.T) {
	withPair(t, func(t *testing.T, f *Backend, _, b *fake, _ *diary) {
		for _, b.meta = range [][]byte{nil, []byte("other"), []byte("m")} {
			if _, ok := f.Find(t.Context(), "key", workers.Source{}); ok != (string(b.meta) == "m") {
				t.Errorf("with %q: %v", b.meta, ok)
			}
		}
	})
}

func TestLossDuringABuild(t *testing.T) {
	for _, fetched := range []bool{false, true} {
		withPair(t, func(t *testing.T, f *Backend, a, b *fake, _ *diary) {
			if fetched {
				_, err := f.Download(t.Context(), workers.Image{}, workers.Source{})
				must(t, err)
			}
			snapshot, err := f.Build(t.Context(), workers.Image{}, workers.Source{}, func(context.Context, *workers.Agent, workers.Layout) (string, []byte, error) {
				if !a.stopped.Swap(true) {
					return "", nil, errors.New("the worker stopped")
				}
				return "key", nil, nil
			})
			if fetched && (err == nil || !strings.Contains(err.Error(), "dependencies")) || !fetched && snapshot.ID != b.name {
				t.Errorf("fetched=%v: got %+v, %v", fetched, snapshot, err)
			}
		})
	}
}

func TestCheck(t *testing.T) {
	a := &fake{name: "a", arch: "amd64"}
	must(t, Check(t.Context(), []Engine{a, &fake{name: "b", arch: "amd64"}}))
	for want, other := range map[string]*fake{"a is amd64 and the one at b is arm64": {name: "b", arch: "arm64"}, "named twice": a} {
		if err := Check(t.Context(), []Engine{a, other}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
