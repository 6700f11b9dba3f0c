package node

import (
	"cmp"
	"net/url"
	"os"
	"path"

	"repro/lazy"
)

var (
	registryLine = lazy.MustCompile(`(?m)^[\s\x{feff}]*((?:@[\w.-]+:)?registry)[ \t]*=[ \t]*["']?([^\s"']+)`)
	npmVariable  = lazy.MustCompile(`\$\{\w+\}`)
)

// registries returns those that npm uses in a folder. Starting npm to ask would take longer than an attempt.
func registries(prefix, dir string) map[string]string {
	home, _ := os.UserHomeDir()
	found := map[string]string{}
	for _, file := range []string{ // later ones outrank earlier ones
		cmp.Or(os.Getenv("npm_config_globalconfig"), os.Getenv("NPM_CONFIG_GLOBALCONFIG"), path.Join(prefix, "etc/npmrc")),
		cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"), path.Join(home, ".npmrc")),
		".npmrc",
	} {
		if !path.IsAbs(file) {
			file = path.Join(dir, file)
		}
		text, _ := os.ReadFile(file)
		for _, m := range registryLine().FindAllStringSubmatch(string(text), -1) {
			found[m[1]] = npmVariable().ReplaceAllStringFunc(m[2], os.ExpandEnv)
		}
	}
	found["registry"] = cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"), found["registry"])
	// Only addresses go on to a container or a build. Credentials are for repro.yaml's fetch to pass.
	for key, address := range found {
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			u.User, u.RawQuery = nil, ""
			found[key] = u.String()
		} else {
			delete(found, key)
		}
	}
	return found
}
