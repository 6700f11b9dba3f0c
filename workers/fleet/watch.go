package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	pingEvery = 2 * time.Second
	// maxSilence is how long an engine may take to answer before it counts as lost.
	maxSilence = 10 * time.Second
)

func (b *Backend) watch(ctx context.Context, m *member) {
	for b.answers(ctx, m) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
	}
}

// answers pings an engine, and gives it up if that fails. After a failed call, it tells a refusal from a loss.
func (b *Backend) answers(ctx context.Context, m *member) bool {
	began := time.Now()
	silent, err := m.ping(ctx)
	// One connection may break by itself, and the silence may have been repro's own, if it was suspended.
	if err != nil && (!silent || time.Since(began) > maxSilence+pingEvery) {
		silent, err = m.ping(ctx)
	}
	switch {
	case err == nil || ctx.Err() != nil:
	case silent:
		b.lose(m, fmt.Errorf("the engine at %s was silent for %s", m.name, maxSilence))
	default:
		b.lose(m, fmt.Errorf("the engine at %s stopped: %w", m.name, err))
	}
	return slices.Contains(b.live(), m)
}

func (m *member) ping(ctx context.Context) (silent bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	err = m.Ping(ctx)
	return ctx.Err() != nil, err
}

func (b *Backend) lose(m *member, why error) {
	b.mu.Lock()
	first := m.lost == nil
	if first {
		m.lost = why
	}
	b.mu.Unlock()
	if first {
		b.Reporter.Status("lost an engine, which gets no more attempts: " + why.Error())
		m.Disconnect()
	}
}

// live returns the engines that are not lost, in the order they were named.
func (b *Backend) live() []*member {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.members), func(m *member) bool { return m.lost != nil })
}
