package secret

import (
	"os"
	"testing"
)

func TestLeak(t *testing.T) {
	t.Fatalf("cannot log in with %s at %s", os.Getenv("API_TOKEN"), os.Getenv("DATABASE_URL"))
}
