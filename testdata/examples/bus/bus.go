// Package bus delivers sealed frames to a subscriber. It is repro's example:
// its test passes on a developer's machine and fails now and then on a small runner.
package bus

import (
	"crypto/sha256"
	"time"
)

// A Frame is a payload and its seal.
type Frame struct {
	Payload string
	Seal    [sha256.Size]byte
}

// A Bus seals frames in the background, in the order they were sent.
type Bus struct {
	queue  chan string
	Frames chan Frame
}

// New starts a bus.
func New() *Bus {
	b := &Bus{queue: make(chan string, 16), Frames: make(chan Frame, 16)}
	go func() {
		defer close(b.Frames)
		for payload := range b.queue {
			b.Frames <- Frame{payload, seal(payload)}
		}
	}()
	return b
}

// Send queues a payload.
func (b *Bus) Send(payload string) { b.queue <- payload }

// Close ends the bus once the queue is empty.
func (b *Bus) Close() { close(b.queue) }

// seal hashes for 6 ms. It stands for work that costs that much on any machine.
func seal(payload string) [sha256.Size]byte {
	sum := sha256.Sum256([]byte(payload))
	for start := time.Now(); time.Since(start) < 6*time.Millisecond; {
		sum = sha256.Sum256(sum[:])
	}
	return sum
}
