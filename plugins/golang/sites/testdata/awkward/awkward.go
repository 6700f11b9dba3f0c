package awkward // a comment here

import (
	"context"
	_ "embed"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

//go:embed kept.go
var kept string

var order []string

var _ = note("first")
var _ = copy(order, []string{"second"})

func note(s string) int { order = append(order, s); return 0 }

func line() int { _, _, n, _ := runtime.Caller(1); return n }

func labels(c chan int) (n int) {
again:
	n++
	if n < 3 {
		goto again
	}
outer:
	for v := range c {
		switch {
		case v == 1:
			n += <-c
			fallthrough
		case v == 2:
			continue outer
		default:
			break outer
		}
	}
	goto end
end:
	;
	return n
}

func terminates(c chan string, ctx context.Context) string {
	select {
	case s := <-c:
		panic(s + <-c)
	case <-ctx.Done():
		return "done"
	case <-time.After(2 * time.Hour):
		(panic(<-c))
	}
}

func recovers(c chan string) (got any) {
	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
	defer func() { got = recover() }()
	c <- "a"
	c <- `b
`
	return terminates(c, context.Background())
}

func send(c chan string) {
	c <- `x
y`
}

type box[T any] struct {
	sync.Mutex
	items []T
}

func (b *box[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		b.Lock()
		defer b.Unlock()
		for _, v := range b.items {
			if !yield(v) {
				return
			}
		}
	}
}

var hits atomic.Int64

func hit() { hits.Add(1) }

//go:nosplit
func delicate() { hits.Add(1) }
