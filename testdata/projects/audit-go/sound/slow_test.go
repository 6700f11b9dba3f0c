//go:build slow

package sound

import "testing"

func TestSlow(t *testing.T) { t.Log("slow") }
