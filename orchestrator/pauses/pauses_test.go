package pauses

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"repro/plugins"
	"repro/profiles"
)

// censusOf reaches each site once, but for those whose name starts with a dash.
func censusOf(sites ...[2]string) (*Census, []string) {
	var table []plugins.Site
	var visits []Visit
	var ids []string
	for _, s := range sites {
		id := plugins.SiteID(s[0], s[1])
		if table, ids = append(table, plugins.Site{Line: 1, ID: id, File: "a.go"}), append(ids, id); s[1][0] != '-' {
			visits = append(visits, Visit{Site: id, Count: 1})
		}
	}
	c := &Census{Table: TableOf(table)}
	c.Add(visits, time.Millisecond, false)
	return c, ids
}

func TestPlansKeepWithinTheAllowanceAndReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := &Census{}
		var visits []Visit
		for i, count := range rapid.SliceOfN(rapid.IntRange(1, plugins.MaxVisits), 1, 80).Draw(t, "counts") {
			visits = append(visits, Visit{Site: fmt.Sprintf("new%d/woken", i), Count: count})
		}
		c.Add(visits, time.Duration(rapid.IntRange(1, 1000).Draw(t, "cpu"))*time.Millisecond, false)
		allowance := time.Duration(rapid.IntRange(1, 1000).Draw(t, "allowance")) * time.Millisecond
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		plan := c.Draw(random, allowance)
		for range 10 {
			again, err := profiles.ParsePlan(plan.String())
			if err != nil || !slices.Equal(again, plan) {
				t.Fatalf("%v reads back as %v, %v", plan, again, err)
			}
			if total := c.Total(Scale(plan, 1)); total > allowance+c.Total(Scale(plan, 0)) {
				t.Fatalf("%v takes %v of %v", plan, total, allowance)
			}
			plan = c.Vary(random, plan, allowance)
		}
	})
}

func TestTransfer(t *testing.T) {
	old, was := censusOf([2]string{"f", "check"}, [2]string{"f", "act"})
	plan := profiles.Plan{{Site: was[1], From: 1, Length: time.Millisecond}}
	for name, c := range map[string]struct {
		sites [][2]string
		made  profiles.Plan
		want  []int
	}{
		"still made":           {[][2]string{{"f", "check"}, {"f", "act"}}, plan, []int{1}},
		"rewritten":            {[][2]string{{"f", "lock"}, {"g", "-other"}, {"f", "both"}}, nil, []int{0, 2}},
		"moved to a helper":    {[][2]string{{"f", "check"}, {"helper", "act"}}, nil, []int{0, 1}},
		"among new statements": {[][2]string{{"f", "act"}, {"f", "check"}, {"f", "act again"}}, plan, []int{0, 1, 2}},
		"no longer called":     {[][2]string{{"f", "-act"}, {"g", "both"}}, nil, []int{1}},
		"function gone":        {[][2]string{{"g", "both"}}, nil, nil},
	} {
		now, ids := censusOf(c.sites...)
		versions, gone := now.Transfer(plan, c.made, old)
		var got []int
		for _, v := range versions {
			got = append(got, slices.Index(ids, v[0].Site))
		}
		if !slices.Equal(got, c.want) || (len(gone) > 0) != (c.want == nil) {
			t.Errorf("%s: sites %v with %v gone, want %v", name, got, gone, c.want)
		}
	}
}

func TestTransferTriesEachPairOfPlaces(t *testing.T) {
	old, was := censusOf([2]string{"f", "check"}, [2]string{"f", "act"})
	now, _ := censusOf([2]string{"f", "a"}, [2]string{"f", "b"}, [2]string{"f", "c"})
	versions, _ := now.Transfer(profiles.Plan{{Site: was[0], From: 1, Length: 1}, {Site: was[1], From: 1, Length: 2}}, nil, old)
	if len(versions) != 6 || slices.ContainsFunc(versions, func(v profiles.Plan) bool { return len(v) != 2 }) {
		t.Errorf("got %v", versions)
	}
}

func TestLengthenShortensNoPause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var plan profiles.Plan
		for i, n := range rapid.SliceOfN(rapid.IntRange(1, 99), 1, 5).Draw(t, "lengths") {
			plan = append(plan, profiles.Pause{Site: fmt.Sprintf("new%d/woken", i), From: 1, Length: time.Duration(n) * time.Millisecond})
		}
		c, by := &Census{}, rapid.Float64Range(1.2, 20).Draw(t, "by")
		longer := c.Lengthen(plan, by)
		for i := range plan {
			if longer[i].Length < plan[i].Length || float64(c.Total(longer)) > by*float64(c.Total(plan))+1 {
				t.Fatalf("%v times %v is %v", plan, by, longer)
			}
		}
	})
}

func TestOpposedPausesSpareTheHeldThread(t *testing.T) {
	c := &Census{}
	c.Add([]Visit{{Site: "new/woken", Count: 1}, {Site: "new1/write", Count: 1}, {Site: "test/wait", Count: 1}, {Site: "old/poll", Count: 1}}, time.Second, false)
	plan := c.oppose(rand.New(rand.NewPCG(1, 1)), profiles.Pause{Site: "new/woken", From: 1, Length: 60 * time.Millisecond}, 2)
	if len(plan) != 3 || slices.ContainsFunc(plan, func(p profiles.Pause) bool { return p.Site == "new1/write" }) || c.Total(plan[1:]) > 30*time.Millisecond {
		t.Errorf("got %v", plan)
	}
}
