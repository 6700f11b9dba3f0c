package cancelresult

import (
	"context"
	"testing"
)

func TestRace(t *testing.T) {
	resolve := func(_ context.Context, name string) string { return name + ".test" }
	for _, name := range []string{"api", "auth", "cache", "db", "mail", "web"} {
		if got, err := Lookup(t.Context(), resolve, name); got != name+".test" {
			t.Fatalf("Lookup() = %q, %v", got, err)
		}
	}
}
