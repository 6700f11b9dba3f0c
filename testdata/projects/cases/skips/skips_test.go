package skips

import (
	"testing"
)

func TestSkips(t *testing.T) { t.Skip("needs a database") }

func TestAllSubtestsSkip(t *testing.T) {
	t.Run("only", func(t *testing.T) { t.Skip("not today") })
}
