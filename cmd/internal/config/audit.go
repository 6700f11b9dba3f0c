package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"repro/orchestrator"
	"repro/orchestrator/audit"
	"repro/plugins"
)

func (r *reader) audit(argv []string, root string) orchestrator.AuditOptions {
	options := orchestrator.AuditOptions{Argv: argv}
	dir, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil { // as git spells the root
		dir = resolved
	}
	if r.fromFile("reports") {
		dir = filepath.Join(root, r.file.dir)
	}
	for _, pattern := range r.list("reports") {
		if _, err := os.Stat(expand(pattern, dir)); err != nil {
			options.Reports = append(options.Reports, expand(pattern, plugins.Literal(dir)))
		} else {
			options.Reports = append(options.Reports, expand(pattern, dir))
		}
	}
	if !r.v.IsSet("since") {
		return options
	}
	var err error
	options.Since, err = parseMoment(r.text("since"), time.Now())
	r.fail("since", err)
	if r.flags.Changed("since") && (len(argv) > 0 || len(options.Reports) == 0) {
		r.fail("since", errors.New("it goes with --reports, and with no command: repro knows when a command started"))
	}
	return options
}

// parseMoment reads a time in the past. One with no zone is local.
func parseMoment(text string, now time.Time) (t time.Time, err error) {
	text = strings.TrimSpace(text)
	if age, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", ""))); err == nil && age > 0 {
		t = now.Add(-age)
	}
	// Fewer digits would be a year or a date.
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && seconds >= 1e9 {
		t = time.Unix(seconds, 0)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if parsed, err := time.ParseInLocation(layout, strings.ToUpper(strings.Replace(text, " ", "T", 1)), now.Location()); err == nil {
			t = parsed
		}
	}
	switch {
	case t.IsZero():
		return t, fmt.Errorf("%q is not a time such as 2027-01-31T09:30:00Z, Unix seconds, or an age such as 20m", text)
	case t.After(now.Add(time.Minute)):
		return t, fmt.Errorf("%s lies in the future", t.Format(time.RFC3339))
	}
	return t, nil
}

func (f *file) addExcuse(pattern string, n *yaml.Node) error {
	reason := strings.TrimSpace(n.Value)
	if n.Kind != yaml.ScalarNode || isNull(n) || reason == "" || n.ShortTag() == "!!bool" {
		return errors.New("give the reason why it need not run")
	}
	f.excuses = append(f.excuses, audit.Excuse{Pattern: strings.TrimSuffix(strings.TrimSpace(pattern), "/"), Reason: reason})
	return nil
}
