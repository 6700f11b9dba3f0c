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
	patience, cancel := context.WithTimeout(ctx, maxSilence)
	defer cancel()
	err := m.Ping(patience)
	if err != nil && patience.Err() == nil { // one connection may break by itself
		err = m.Ping(patience)
	}
	switch {
	case err == nil || ctx.Err() != nil:
	case patience.Err() != nil:
		b.lose(m, fmt.Errorf("the engine at %s was silent for %s", m.name, maxSilence))
	default:
		b.lose(m, fmt.Errorf("the engine at %s stopped: %w", m.name, err))
	}
	return slices.Contains(b.live(), m)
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
