package sweep

import (
	"fmt"
	"testing"
	"time"

	"repro/profiles"
)

func TestEachTestHasOneShardAndEachShardItsPart(t *testing.T) {
	const tests, shards = 4000, 4
	counts := map[int]int{}
	for i := range tests {
		for index := 1; index <= shards; index++ {
			if (Shard{index, shards}).Owns(fmt.Sprint("pkg.Test", i)) {
				counts[index]++
				counts[0]++
			}
		}
	}
	for index := 1; index <= shards; index++ {
		if counts[0] != tests || counts[index] < tests/shards*9/10 {
			t.Fatal(counts)
		}
	}
}

func TestTheLeastSampledProfileGoesFirst(t *testing.T) {
	list := Rotation(profiles.Builtin()[0].Profile, []string{"order"})
	sampled := map[string]int{}
	for range list {
		var p Planner
		p.Use(list, sampled)
		r, _, _ := p.Next()
		sampled[r.Profile.Name]++
	}
	if len(sampled) != len(list) || sampled["twice"]+sampled["delays"] > 0 {
		t.Errorf("short nights began with %v", sampled)
	}
}

func TestChangedAndLeastSampledTestsGetMost(t *testing.T) {
	var p Planner
	for i := range 10 * batch {
		p.Tests = append(p.Tests, &Test{Name: fmt.Sprint(i), Unit: fmt.Sprint(i / batch), Changed: i < batch})
	}
	changed, plain, old := p.Tests[0], p.Tests[batch], p.Tests[2*batch:3*batch:3*batch]
	for _, test := range old {
		test.Sampled = 1 << 20
	}
	veteran := old[0]
	p.Use([]profiles.Profile{{Name: "delays", Delay: profiles.PausesRandom}}, nil)
	for range 200 {
		r, _, _ := p.Next()
		p.Done(r, 100, time.Second)
	}
	if changed.Sampled < 4*plain.Sampled || plain.Sampled == 0 || veteran.Sampled != 1<<20 {
		t.Errorf("changed %d, plain %d, well sampled %d", changed.Sampled, plain.Sampled, veteran.Sampled)
	}
}
