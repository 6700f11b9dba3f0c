package orchestrator

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"repro/orchestrator/report"
)

func TestLongWorkSaysThatItGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said strings.Builder
		s := &session{Progress: report.NewProgress(&said, false, strings.Clone)}
		stop := s.remind("the build")
		time.Sleep(5 * time.Minute)
		stop()
		time.Sleep(time.Hour)
		if text := said.String(); strings.Count(text, "\n") != 3 || !strings.Contains(text, "the build has run for 4m0s") {
			t.Errorf("got %q, want a line after 1, 2 and 4 minutes", text)
		}
	})
}
