package orchestrator

import (
	"strings"
	"testing"

	"repro/plugins"
)

func TestPassedValuesStayOutOfStoredTemplates(t *testing.T) {
	t.Setenv("DATABASE_URL", `db://app:"hunter2"@host?a&b`)
	s := &session{PassEnv: []string{"DATABASE_URL"}}
	meta := plugins.Pack(plugins.Built{Template: plugins.Pack([]string{`-Durl=db://app:"hunter2"@host?a&b`})})
	stored := s.swapPassed(meta, true)
	if strings.Contains(string(stored), "hunter2") || string(s.swapPassed(stored, false)) != string(meta) {
		t.Errorf("stored %s", stored)
	}
}
