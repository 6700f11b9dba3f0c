// Package lockorder moves money between accounts.
package lockorder

import "sync"

type Account struct {
	ID      int
	mu      sync.Mutex
	Balance int
}

func Transfer(from, to *Account, amount int) {
	from.mu.Lock()         // window
	defer from.mu.Unlock() // window
	to.mu.Lock()           // window
	defer to.mu.Unlock()
	from.Balance -= amount
	to.Balance += amount
}
