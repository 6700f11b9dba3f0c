package loud

import (
	"fmt"
	"strings"
	"testing"
)

func shout() {
	for i := 0; i < 2000; i++ {
		fmt.Println(strings.Repeat("x", 1000))
	}
}

func TestBefore(t *testing.T) { shout() }

func TestMiddle(t *testing.T) {
	shout()
	t.Error("lost in the \x1b[31mmiddle\x1b[0m <b>|")
}

func TestAfter(t *testing.T) { shout() }
