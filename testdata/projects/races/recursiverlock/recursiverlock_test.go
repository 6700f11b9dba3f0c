package recursiverlock

import "testing"

func TestRace(t *testing.T) {
	var balancer Balancer
	balancer.Add("east")
	picked := make(chan string, 1)
	go func() { picked <- balancer.Pick(0) }()
	balancer.Add("west")
	if got := <-picked; got != "east" {
		t.Fatalf("Pick() = %q", got)
	}
}
