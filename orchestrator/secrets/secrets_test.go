package secrets

import "testing"

func TestMask(t *testing.T) {
	m := NewMasker([]string{
		"GITHUB_TOKEN=ghp_abc", "LONG_TOKEN=ghp_abcdef", "db_password=s3cr3t", "PROXY=http://me:pa55word@proxy:3128",
		"SSH_KEY=first line of key\nsecond line of key", "USE_AUTH=true", "PWD=/home/dev", "REGION=eu-central-1", "PORT=5432", "MONKEY=banana",
		"DB=postgres://u:p%40ss@h/db",
	}, []string{"REGION", "PORT"})
	for text, want := range map[string]string{
		"ghp_abc and ghp_abcdef":           "[$GITHUB_TOKEN] and [$LONG_TOKEN]",
		"login s3cr3t, proxy pa55word":     "login [$db_password], proxy [$PROXY]",
		"    second line of key":           "    [$SSH_KEY]",
		"postgres://u:p%40ss@h, or p@ss":   "postgres://u:[$DB]@h, or [$DB]",
		"in eu-central-1":                  "in [$REGION]",
		"true /home/dev 5432 banana proxy": "true /home/dev 5432 banana proxy",
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNamesKeepPlainWords(t *testing.T) {
	m := NewMasker([]string{"PGPASSWORD=postgres", "API_KEY=k-123456", "XDG_SESSION_CLASS=user"}, nil)
	if name, text := m.MaskName("postgres.TestLogin/k-123456"), m.Mask("user postgres"); name != "postgres.TestLogin/[$API_KEY]" || text != "user [$PGPASSWORD]" {
		t.Errorf("got %q and %q", name, text)
	}
}
