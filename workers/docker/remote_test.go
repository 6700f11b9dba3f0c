package docker

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/types"
)

func TestAnotherMachineGetsOnlyWhatIsListed(t *testing.T) {
	const proxy = "http://me:secret@proxy.invalid"
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HTTPS_PROXY", proxy)
	t.Setenv("SSL_CERT_FILE", bundle)
	logins := &configfile.ConfigFile{AuthConfigs: map[string]types.AuthConfig{"registry.invalid": {Username: "me", Password: "secret"}}}

	b := &Backend{machine: "unix:///engine.sock", config: logins}
	if files, env := b.fetchSettings(); len(files) != 1 || !slices.Contains(env, "HTTPS_PROXY="+proxy) || len(b.credentials()) != 1 {
		t.Errorf("a local engine lacks something: %v, %d variables, %v", files, len(env), b.credentials())
	}
	for _, b.machine = range []string{"ssh://other", "tcp://other:2376"} {
		b.Fetch.Env = nil
		if files, env := b.fetchSettings(); len(files) > 0 || !slices.Equal(env, []string{"HOME=" + fetchDir}) || len(b.credentials()) > 0 {
			t.Errorf("%s gets %v, %d variables, %v", b.machine, files, len(env), b.credentials())
		}
		b.Fetch.Env = []string{"HTTPS_PROXY=" + proxy, "SSL_CERT_FILE=" + bundle}
		if files, env := b.fetchSettings(); files[fetchDir+"/ca.pem"] != bundle || !slices.Contains(env, b.Fetch.Env[0]) || slices.Contains(env, b.Fetch.Env[1]) {
			t.Errorf("%s gets %v, %v", b.machine, files, env)
		}
	}
}
