package unbuilt

import "testing"

func TestMissing(t *testing.T) { missing() }
