package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/docker/go-units"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// lineEvery is how often a log without a terminal hears that work goes on.
const lineEvery = 15 * time.Second

// A Progress shows what a command is doing: as live bars on a terminal, and
// elsewhere as occasional plain lines. It is safe for concurrent use.
type Progress struct {
	w        io.Writer
	terminal bool
	mask     func(string) string

	mu       sync.Mutex
	live     *mpb.Progress // set while there are bars
	counters []*counter
	stop     chan struct{}
}

// A counter is one arm's attempts, or one download.
type counter struct {
	name  string
	bytes bool
	bar   *mpb.Bar

	mu                  sync.Mutex
	done, total, failed int64
}

func (c *counter) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes {
		return units.HumanSize(float64(c.done)) + " of " + units.HumanSize(float64(c.total))
	}
	return fmt.Sprintf("%d of %d, %d failed", c.done, c.total, c.failed)
}

func (c *counter) update(change func()) {
	c.mu.Lock()
	change()
	done, total := c.done, c.total
	c.mu.Unlock()
	if c.bar != nil {
		c.bar.SetTotal(total, false)
		c.bar.SetCurrent(done)
	}
}

// NewProgress writes to w, which is standard error. Each line passes through mask, as engines and tools quote proxies and tokens.
func NewProgress(w io.Writer, terminal bool, mask func(string) string) *Progress {
	return &Progress{w: w, terminal: terminal, mask: mask}
}

// Status prints a line that stays.
func (p *Progress) Status(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.say(text)
}

func (p *Progress) say(text string) {
	w := p.w
	if p.live != nil {
		w = p.live
	}
	_, _ = fmt.Fprintln(w, "repro:", oneLine(p.mask(text)))
}

// Echo prints a line of another program's output.
func (p *Progress) Echo(line string) { _, _ = fmt.Fprintln(p.w, Plain(p.mask(line))) }

// Transfer shows a download.
func (p *Progress) Transfer(name string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if done >= total {
		if p.end(); total > 0 {
			p.say(fmt.Sprintf("downloaded %s of %s", units.HumanSize(float64(total)), name))
		}
		return
	}
	if p.counters == nil {
		p.begin([]*counter{{name: name, bytes: true}})
	}
	c := p.counters[0]
	c.update(func() { c.done, c.total = done, total })
}

// Batch shows a counter for each arm.
func (p *Progress) Batch(names []string, counts []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var counters []*counter
	for i, name := range names {
		counters = append(counters, &counter{name: oneLine(name), total: int64(counts[i])})
	}
	p.begin(counters)
}

// Advance counts one attempt.
func (p *Progress) Advance(arm int, failed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.counters[arm]
	c.update(func() {
		if c.done++; failed {
			c.failed++
		}
	})
}

// EndBatch takes the counters away.
func (p *Progress) EndBatch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
}

func (p *Progress) begin(counters []*counter) {
	p.counters = counters
	if !p.terminal {
		p.stop = make(chan struct{})
		go p.tick(counters, p.stop)
		return
	}
	p.live = mpb.New(mpb.WithOutput(p.w), mpb.WithWidth(30), mpb.WithRefreshRate(200*time.Millisecond))
	for _, c := range counters {
		c.bar = p.live.AddBar(0,
			mpb.PrependDecorators(decor.Name(" "+c.name, decor.WCSyncSpaceR)),
			mpb.AppendDecorators(
				decor.Any(func(decor.Statistics) string { return c.String() }, decor.WCSyncSpaceR),
				decor.Elapsed(decor.ET_STYLE_GO),
			))
		c.update(func() {})
	}
}

func (p *Progress) tick(counters []*counter, stop <-chan struct{}) {
	ticker := time.NewTicker(lineEvery)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			var parts []string
			for _, c := range counters {
				parts = append(parts, c.name+": "+c.String())
			}
			p.Status(strings.Join(parts, "; "))
		}
	}
}

func (p *Progress) end() {
	if p.stop != nil {
		close(p.stop)
	}
	if p.live != nil {
		for _, c := range p.counters {
			c.bar.Abort(true)
		}
		p.live.Wait()
	}
	p.live, p.counters, p.stop = nil, nil, nil
}
