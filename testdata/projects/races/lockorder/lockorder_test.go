package lockorder

import (
	"testing"
	"time"
)

func TestRace(t *testing.T) {
	a, b := &Account{ID: 1, Balance: 100}, &Account{ID: 2, Balance: 100}
	done := make(chan struct{}, 2)
	pay := func(from, to *Account, amount int) {
		Transfer(from, to, amount)
		done <- struct{}{}
	}
	go pay(a, b, 30)
	go pay(b, a, 10)
	for range 2 {
		select {
		case <-done:
		case <-time.After(2 * time.Second):
			t.Fatal("the transfers never finished")
		}
	}
	if a.Balance != 80 || b.Balance != 120 {
		t.Fatalf("balances are %d and %d", a.Balance, b.Balance)
	}
}
