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
