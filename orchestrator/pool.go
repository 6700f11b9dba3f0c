package orchestrator

import (
	"errors"
	"slices"
	"sync"

	"repro/orchestrator/schedule"
	"repro/workers"
	"repro/workers/wire"
)

// A pool keeps idle workers between batches, since a search runs many small ones. It is safe for concurrent use.
type pool struct {
	mu       sync.Mutex
	idle     []pooled // the oldest first
	seen     map[string]wire.Observed
	machines map[string]wire.Machine
	closing  sync.WaitGroup
}

type pooled struct {
	key   string // its snapshot, limits and setup
	agent *workers.Agent
}

// take returns an idle worker, if there is one, and what a thorough look showed in its like. A nil pool has none.
func (p *pool) take(key string) (*workers.Agent, wire.Observed) {
	if p == nil {
		return nil, wire.Observed{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(func(w pooled) bool { return w.agent.Ended() })
	i := slices.IndexFunc(p.idle, func(w pooled) bool { return w.key == key })
	if i < 0 {
		return nil, wire.Observed{}
	}
	agent := p.idle[i].agent
	p.idle = slices.Delete(p.idle, i, i+1)
	observed := p.seen[key]
	observed.Machine = p.machines[agent.Machine]
	return agent, observed
}

func (p *pool) remember(key string, agent *workers.Agent, o wire.Observed, thorough bool) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.machines[agent.Machine] = o.Machine; thorough {
			p.seen[key] = o
		}
	}
}

// count returns the number of idle workers of one kind.
func (p *pool) count(key string) (n int) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, w := range p.idle {
			if w.key == key {
				n++
			}
		}
	}
	return n
}

// put keeps a worker, or closes it if the pool is nil.
func (p *pool) put(key string, agent *workers.Agent) {
	if p == nil {
		agent.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, pooled{key, agent}); len(p.idle) > schedule.MaxSlots*len(p.machines) {
		p.closing.Go(p.idle[0].agent.Close)
		p.idle = p.idle[1:]
	}
}

// drop closes some idle workers. The caller holds the lock.
func (p *pool) drop(unwanted func(pooled) bool) {
	p.idle = slices.DeleteFunc(p.idle, func(w pooled) bool {
		if !unwanted(w) {
			return false
		}
		p.closing.Go(w.agent.Close)
		return true
	})
}

// empty ends the idle workers, and reports whether there were any.
func (p *pool) empty() bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	had := len(p.idle) > 0
	p.drop(func(pooled) bool { return true })
	p.closing.Wait()
	return had
}

// persist repeats work with a worker if that was lost, or if idle ones took its room.
func persist[T any](p *pool, work func() (T, error)) (result T, err error) {
	const tries = 3
	for range tries {
		if result, err = work(); !errors.Is(err, workers.ErrLost) && (!errors.Is(err, workers.ErrNoRoom) || !p.empty()) {
			break
		}
	}
	return result, err
}
