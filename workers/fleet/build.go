package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"repro/workers"
)

// onEach works on engines, all at once or in turn. Those that are lost meanwhile are left out, and are no error.
func onEach[T any](ctx context.Context, b *Backend, members []*member, inTurn bool, work func(*member) (T, error)) (each[T], error) {
	values, errs := make([]T, len(members)), make([]error, len(members))
	var group sync.WaitGroup
	for i, m := range members {
		if group.Go(func() { values[i], errs[i] = work(m) }); inTurn {
			group.Wait()
		}
	}
	group.Wait()
	done := each[T]{}
	for i, m := range members {
		if errs[i] == nil {
			done[m] = values[i]
		} else if b.answers(ctx, m) {
			return nil, m.blame(errs[i])
		}
	}
	return done, nil
}

// Resolve implements workers.Backend. Each engine finds, pulls or builds its own image.
func (b *Backend) Resolve(ctx context.Context, need workers.Need) (workers.Image, error) {
	// A Source writes one checkout at a time.
	found, err := onEach(ctx, b, b.live(), need.Dockerfile != nil, func(m *member) (workers.Image, error) { return m.Resolve(ctx, need) })
	if err != nil {
		return workers.Image{}, err
	} else if len(found) == 0 {
		return workers.Image{}, b.whyNone(nil)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// The loss of an engine must not make it another image, with another build.
	for _, known := range b.images {
		if !slices.ContainsFunc(b.members, func(m *member) bool { own, ok := found[m]; return ok && own.ID != known[m].ID }) {
			for m, own := range known {
				if _, ok := found[m]; !ok {
					found[m] = own
				}
			}
		}
	}
	image := b.merge(found)
	b.images[image.ID] = found
	return image, nil
}

// merge returns one image for the engines' own. Its ID changes with any of theirs.
func (b *Backend) merge(found each[workers.Image]) (image workers.Image) {
	var ids, shown []string
	for _, m := range b.members {
		if own, ok := found[m]; ok {
			image.Name, image.Lacks = cmp.Or(image.Name, own.Name), append(image.Lacks, own.Lacks...)
			ids, shown = append(ids, own.ID), append(shown, fmt.Sprintf("%.12s on %s", strings.TrimPrefix(own.ID, "sha256:"), m.name))
		}
	}
	image.Lacks = slices.Compact(slices.Sorted(slices.Values(image.Lacks)))
	if image.ID = ids[0]; len(slices.Compact(ids)) > 1 {
		slices.Sort(shown) // the order in which they were named changes nothing
		image.ID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(shown, ","))))
		b.sayOnce("image "+image.ID, fmt.Sprintf("the image %s differs between the engines: %s", image.Name, strings.Join(shown, ", ")))
	}
	return image
}

func (b *Backend) imageOn(m *member, image workers.Image) workers.Image {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.images[image.ID][m]
}

// Find implements workers.Backend. Unless every engine has the snapshot, it is built and copied afresh.
func (b *Backend) Find(ctx context.Context, key string, source workers.Source) (workers.Snapshot, bool) {
	live := b.live()
	found, err := onEach(ctx, b, live, false, func(m *member) (workers.Snapshot, error) {
		if snapshot, ok := m.Find(ctx, key, source); ok {
			return snapshot, nil
		}
		return workers.Snapshot{}, errors.New("no snapshot")
	})
	if err != nil || len(found) == 0 {
		return workers.Snapshot{}, false
	}
	first := found[live[slices.IndexFunc(live, func(m *member) bool { _, ok := found[m]; return ok })]]
	for _, other := range found {
		if !bytes.Equal(other.Meta, first.Meta) { // commands on single engines built them apart
			return workers.Snapshot{}, false
		}
	}
	return b.keep(first, found), true
}

func (b *Backend) keep(first workers.Snapshot, copies each[workers.Snapshot]) workers.Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.snapshots[first.ID] = copies
	return first
}

// Download implements workers.Downloader, on the engine that builds.
func (b *Backend) Download(ctx context.Context, image workers.Image, source workers.Source) (*workers.Agent, error) {
	for _, m := range b.live() {
		agent, err := m.Download(ctx, b.imageOn(m, image), source)
		if err == nil || b.answers(ctx, m) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.fetcher = m
			return agent, m.blame(err)
		}
	}
	return nil, b.whyNone(nil)
}

// Build implements workers.Backend. If the engine that builds is lost, the next begins again.
func (b *Backend) Build(ctx context.Context, image workers.Image, source workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	b.mu.Lock()
	fetcher := b.fetcher
	b.fetcher = nil
	b.mu.Unlock()
	for live := b.live(); len(live) > 0; live = b.live() {
		if fetcher != nil && fetcher != live[0] { // a build without them would fail, and look like the project's fault
			return workers.Snapshot{}, fmt.Errorf("the engine at %s was lost with the dependencies that it had fetched\nRun the command again", fetcher.name)
		}
		snapshot, err := b.buildOn(ctx, live[0], live[1:], image, source, build)
		if err == nil || b.answers(ctx, live[0]) {
			return snapshot, err
		}
	}
	return workers.Snapshot{}, b.whyNone(nil)
}

func (b *Backend) buildOn(ctx context.Context, first *member, others []*member, image workers.Image, source workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	from := original{engine: first}
	var err error
	from.Snapshot, err = first.Build(ctx, b.imageOn(first, image), source, func(ctx context.Context, agent *workers.Agent, layout workers.Layout) (_ string, meta []byte, err error) {
		from.key, meta, err = build(ctx, agent, layout)
		return from.key, meta, err
	})
	if err != nil {
		return workers.Snapshot{}, err
	}
	if b.Repeat {
		from.repeat = build
	}
	copies, err := onEach(ctx, b, others, b.Repeat, func(m *member) (workers.Snapshot, error) {
		b.Reporter.Status("copying the build to " + m.name)
		return from.copyTo(ctx, m, b.imageOn(m, image))
	})
	if err != nil {
		return workers.Snapshot{}, fmt.Errorf("copy the build: %w", err)
	}
	copies[first], from.Image = from.Snapshot, image
	return b.keep(from.Snapshot, copies), nil
}
