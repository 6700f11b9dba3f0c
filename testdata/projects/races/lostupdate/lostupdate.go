// Package lostupdate counts stock.
package lostupdate

import "sync"

type Inventory struct {
	mu    sync.RWMutex
	stock map[string]int
}

func New() *Inventory { return &Inventory{stock: map[string]int{}} }

func (v *Inventory) Restock(item string, amount int) {
	v.mu.RLock()
	count := v.stock[item]
	v.mu.RUnlock() // window
	v.mu.Lock()    // window
	defer v.mu.Unlock()
	v.stock[item] = count + amount
}

func (v *Inventory) Count(item string) int {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.stock[item]
}
