package memory

import (
	"testing"
)

var kept [][]byte

func TestHungry(t *testing.T) {
	for i := 0; i < 256; i++ {
		block := make([]byte, 1<<20)
		for j := range block {
			block[j] = 1
		}
		kept = append(kept, block)
	}
}
