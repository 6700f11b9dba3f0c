package awkward

import (
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestSyntax(t *testing.T) {
	c := make(chan int, 4)
	for _, v := range []int{1, 10, 2, 3} {
		c <- v
	}
	sum := 0
	for v := range (&box[int]{items: []int{1, 2, 3}}).all() {
		if sum += v; v == 2 {
			break
		}
	}
	delicate()
	fmt.Printf("%d %q %d %d %q %q %q\n", labels(c), recovers(make(chan string, 2)), sum, line(), kept, order, os.Getenv("REPRO_PAUSES"))
}

func TestAllocs(t *testing.T) { fmt.Println(testing.AllocsPerRun(5, hit)) }

func TestBubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		go hit()
		time.Sleep(time.Minute)
		synctest.Wait()
		fmt.Println(time.Since(start))
	})
}

func TestHot(t *testing.T) {
	for range 10000 {
		hit()
	}
}

func TestOvertaken(t *testing.T) {
	var ran atomic.Bool
	go ran.Store(true)
	fmt.Println("overtaken", ran.Load())
}
