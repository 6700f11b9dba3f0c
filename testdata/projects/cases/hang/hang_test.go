package hang

import (
	"testing"
)

func waitForever() { <-make(chan int) }

func TestHang(t *testing.T) { waitForever() }
