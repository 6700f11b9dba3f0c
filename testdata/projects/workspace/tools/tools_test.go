package tools

import "testing"

func TestOutsideTheWorkspace(t *testing.T) {}
