package embedded

import (
	_ "embed"
	"testing"
)

//go:embed table.local
var table string

func TestTable(t *testing.T) {
	if table == "" {
		t.Fatal("no table")
	}
}
