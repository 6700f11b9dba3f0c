package stats

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	_ "repro/testdata/seeded"
)

func near(a, b float64) bool { return math.Abs(a-b) < 5e-5 }

func binomial(n, k int, p float64) float64 {
	return math.Exp(logChoose(n, k) + float64(k)*math.Log(p) + float64(n-k)*math.Log1p(-p))
}

func TestKnownValues(t *testing.T) {
	if low, high := (Rate{5, 10}).Interval(0.95); !near(low, 0.18709) || !near(high, 0.81291) {
		t.Errorf("5 of 10: %v to %v", low, high)
	}
	if low, high := (Rate{0, 300}).Interval(0.95); low != 0 || !near(high, 1-math.Pow(0.025, 1.0/300)) {
		t.Errorf("0 of 300: %v to %v", low, high)
	}
	if p := Fisher(Rate{3, 300}, Rate{0, 300}); !near(p, 2*300.0*299*298/(600*599*598)) {
		t.Errorf("3 against 0 of 300: %v", p)
	}
	if p := Fisher(Rate{0, 5}, Rate{5, 5}); !near(p, 2.0/252) {
		t.Errorf("0 against 5 of 5: %v", p)
	}
	if got := Holm([]float64{0.04, 0.01, 0.03}); !near(got[0], 0.06) || !near(got[1], 0.03) || !near(got[2], 0.06) {
		t.Errorf("Holm: %v", got)
	}
}

// These sum over every possible outcome, so nothing in them rests on chance.

func TestIntervalCoversTheTrueRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, p := rapid.IntRange(1, 80).Draw(t, "n"), rapid.Float64Range(0.001, 0.999).Draw(t, "p")
		covered := 0.0
		for k := range n + 1 {
			if low, high := (Rate{k, n}).Interval(0.95); low <= p && p <= high {
				covered += binomial(n, k, p)
			}
		}
		if covered < 0.95-1e-9 {
			t.Fatalf("coverage is %v", covered)
		}
	})
}

func TestFisherKeepsItsLevel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, m := rapid.IntRange(1, 30).Draw(t, "n"), rapid.IntRange(1, 30).Draw(t, "m")
		p := rapid.Float64Range(0.01, 0.99).Draw(t, "p")
		wrong := 0.0
		for i := range n + 1 {
			for j := range m + 1 {
				value := Fisher(Rate{i, n}, Rate{j, m})
				if !near(value, Fisher(Rate{j, m}, Rate{i, n})) {
					t.Fatal("the order of the rates matters")
				}
				if value < Alpha {
					wrong += binomial(n, i, p) * binomial(m, j, p)
				}
			}
		}
		if wrong > Alpha {
			t.Fatalf("equal rates differ %v of the time", wrong)
		}
	})
}
