package node

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// The package managers. Yarn 2 and later share little with Yarn 1 but the name.
const (
	npm   = "npm"
	pnpm  = "pnpm"
	yarn  = "yarn"
	berry = "berry"
)

// An install is the dependencies of one package or workspace.
type install struct {
	Dir     string
	Manager string
	Version string // of a manager that does not come with Node
	// Empty is set if nothing is declared, and OwnRegistry if Yarn's own settings name one.
	Empty, OwnRegistry bool
	// ReadsCode is set if it may compile or copy the project's own code.
	ReadsCode bool
	// BarsNpm is set if devEngines makes npm refuse to run its scripts.
	BarsNpm bool
}

var lockfiles = []struct{ manager, name string }{
	{pnpm, "pnpm-lock.yaml"}, {yarn, "yarn.lock"}, {npm, "package-lock.json"}, {npm, "npm-shrinkwrap.json"},
}

// lockfile returns the manager whose lockfile a folder has, if any.
func (r *repository) lockfile(dir string) string {
	for _, l := range lockfiles {
		if r.has(dir, l.name) {
			return l.manager
		}
	}
	return ""
}

var (
	pinned       = lazy.MustCompile(`^(npm|pnpm|yarn)@((?:[\^~]|>=)?\d[\w.-]*)?`)
	pnpmFormat   = lazy.MustCompile(`lockfileVersion: ['"]?([\d.]+)`)
	setting      = lazy.MustCompile(`(?m)^(\w+):`)
	berryFormat  = lazy.MustCompile(`__metadata:\s+version: (\d+)`)
	pnpmByFormat = map[string]string{"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8", "9.0": "9"}
	yarnByFormat = map[string]string{"4": "2", "5": "3", "6": "3", "8": "4.13.0", "9": "4.14.1"}
)

// installOf chooses the manager that package.json pins, or else one that writes the lockfile's format.
func (r *repository) installOf(dir string) install {
	m := r.packages[dir]
	in := install{Dir: dir, Manager: cmp.Or(r.lockfile(dir), npm)}
	in.Empty = len(m.Dependencies)+len(m.DevDependencies)+len(m.OptionalDependencies)+len(r.members(dir)) == 0
	in.ReadsCode = r.installReadsCode(dir)
	if pin := pinned().FindStringSubmatch(m.pin(r.lockfile(dir))); pin != nil {
		in.Manager, in.Version = pin[1], pin[2]
	} else if r.has(dir, "pnpm-workspace.yaml") {
		in.Manager = pnpm
	}
	in.BarsNpm = in.Manager != npm && m.DevEngines.PackageManager != nil
	switch in.Manager {
	case pnpm:
		in.Version = cmp.Or(in.Version, pnpmFor(r.read(dir, "pnpm-lock.yaml"), r.read(dir, "pnpm-workspace.yaml")))
	case yarn:
		if format := berryFormat().FindStringSubmatch(r.read(dir, "yarn.lock")); format != nil {
			in.Version = cmp.Or(in.Version, yarnByFormat[format[1]], "4")
		}
		if in.Version = cmp.Or(in.Version, "1"); major(in.Version) > 1 {
			settings := "\n" + r.read(dir, ".yarnrc.yml")
			in.Manager, in.OwnRegistry = berry, strings.Contains(settings, "\nnpmRegistryServer:")
			if strings.Contains(settings, "\nyarnPath:") { // any release hands over to that, and not all are published
				in.Version, _, _ = strings.Cut(in.Version, ".")
			}
		}
	}
	return in
}

// pnpmFor names a release that reads both files. Since 9 the lockfile's format has not changed, but the settings have.
func pnpmFor(lockfile, workspace string) string {
	if strings.HasPrefix(strings.TrimPrefix(lockfile, "\ufeff"), "---") { // the first of two documents locks pnpm itself
		return "12"
	}
	for _, m := range setting().FindAllStringSubmatch(workspace, -1) {
		if !slices.Contains([]string{"packages", "catalog", "catalogs"}, m[1]) {
			return "10"
		}
	}
	if format := pnpmFormat().FindStringSubmatch(lockfile); format != nil {
		return cmp.Or(pnpmByFormat[format[1]], "10")
	}
	return "10"
}

// forNpm goes before a command of npm's on the host, whichever manager installed the project.
func (in install) forNpm() []string {
	if in.BarsNpm {
		return []string{"env", "npm_config_force=true"}
	}
	return nil
}

var (
	copiesCode = lazy.MustCompile(`file:|\binject|"\.\.?/[^"]*"\s*[,}]`)
	// chore matches an install script that only sets up git's hooks, checks the manager, or patches dependencies.
	chore = lazy.MustCompile(`^(npx )?(|husky( install)?|simple-git-hooks|lefthook install|patch-package|only-allow \w+)$`)
)

func (r *repository) installReadsCode(dir string) bool {
	settings := r.read(dir, ".npmrc") + r.read(dir, "pnpm-workspace.yaml")
	for pkg, m := range r.packages {
		if pkg != dir && !r.hasMember(dir, pkg) {
			continue
		}
		if pkg != dir && m.Bin != nil { // which it makes executable
			return true
		}
		for _, name := range []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare", "dependencies", "pnpm:devPreinstall"} {
			if !chore().MatchString(m.Scripts[name]) {
				return true
			}
		}
		settings += string(plugins.Pack([]any{m.Dependencies, m.DevDependencies, m.OptionalDependencies, m.Overrides, m.Resolutions, m.DependenciesMeta, m.Pnpm}))
	}
	return copiesCode().MatchString(settings)
}

func toolsDir(layout plugins.Layout) string { return path.Join(layout.Out, "tools") }

// commands returns the shell lines that install: online and with no scripts for a fetch, offline for a build.
// pnpm and Yarn come from the registry through npm, so neither the host nor an image needs them.
func (in install) commands(layout plugins.Layout, offline bool) []string {
	mode, tool := " --ignore-scripts", in.Manager
	if offline {
		mode = " --offline"
	}
	var line string
	switch cache := path.Join(layout.Deps, "node", in.Manager); in.Manager {
	case npm:
		// A lockfile that git does not track is not in the checkout.
		return []string{`if [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then verb=ci; else verb=install; fi; npm $verb --include=dev` + mode}
	case pnpm:
		// Links into the store would let a build change it, and its side effects are no published artifacts.
		line = joinWords([]string{
			"pnpm", "install", "--store-dir=" + cache + "/store", "--config.cache-dir=" + cache + "/metadata",
			"--package-import-method=copy", "--config.side-effects-cache=false",
		}) + " $([ -f pnpm-lock.yaml ] && echo --frozen-lockfile)" + mode
	case yarn:
		line = joinWords([]string{"yarn", "install", "--frozen-lockfile", "--non-interactive", "--cache-folder", cache}) + mode
	case berry:
		tool, line = "@yarnpkg/cli-dist", "YARN_ENABLE_IMMUTABLE_INSTALLS=$([ -s yarn.lock ] && echo 1 || echo 0) yarn install"
		if !offline && major(in.Version) == 2 {
			line += " --skip-builds"
		} else if !offline {
			line += " --mode=skip-build"
		}
	}
	get := []string{"npm", "install", "--global", "--prefix", toolsDir(layout), tool + "@" + in.Version}
	if offline {
		get = append(get, "--offline")
	}
	return []string{joinWords(get), line}
}

// env keeps the managers quiet, and Yarn's packages in Deps, for an install and for whatever runs them later.
func (in install) env(layout plugins.Layout, offline bool) []string {
	env := []string{"npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false"}
	if in.Manager == berry {
		env = append(env, "YARN_GLOBAL_FOLDER="+path.Join(layout.Deps, "node", berry), "YARN_ENABLE_MIRROR=1", "YARN_ENABLE_TELEMETRY=0", "YARN_ENABLE_HARDENED_MODE=0")
		if offline {
			env = append(env, "YARN_ENABLE_NETWORK=0")
		}
	}
	return env
}

// command runs one line of a fetch or a build.
func (in install) command(turn plugins.Turn, dir, line string) *plugins.Command {
	layout, offline := turn.Layout, turn.Stage == plugins.Build
	c := &plugins.Command{Argv: []string{"sh", "-c", line}, Dir: path.Join(layout.Root, dir)}
	c.Env = append(in.env(layout, offline), "NODE_ENV=", "CI=true", "npm_config_cache="+path.Join(layout.Deps, "node", npm), "npm_config_logs_max=0")
	if !offline {
		c.Env = append(c.Env, "PATH="+toolsDir(layout)+"/bin:$PATH")
	} else {
		// Addons compile against Node's own headers. Git hooks and browsers are no dependencies of a unit test.
		c.Argv[2] = `prefix=$(command -v node); prefix=${prefix%/bin/node}; [ -d "$prefix/include/node" ] && export npm_config_nodedir="$prefix"; ` + line
		c.Env = append(c.Env, in.searchPath(layout, dir), "HUSKY=0", "CYPRESS_INSTALL_BINARY=0", "PUPPETEER_SKIP_DOWNLOAD=1", "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1")
	}
	registries := turn.Toolchain.Settings
	if in.Manager == berry && !in.OwnRegistry && registries["registry"] != "" {
		c.Env = append(c.Env, "YARN_NPM_REGISTRY_SERVER="+strings.TrimSuffix(registries["registry"], "/"))
	}
	// Away from the user's settings, name the same registries: caches are keyed by address.
	if (offline || turn.InImage) && len(registries) > 0 {
		file := path.Join(layout.Out, "npmrc")
		c.Write, c.Env = map[string]string{}, append(c.Env, "npm_config_globalconfig="+file)
		if in.Manager == pnpm { // its later releases read no global file, but take one in place of the user's
			c.Argv[2] = `[ -f "$HOME/.npmrc" ] || export pnpm_config_npmrc_auth_file="$npm_config_globalconfig"; ` + c.Argv[2]
		}
		for _, key := range slices.Sorted(maps.Keys(registries)) {
			c.Write[file] += key + "=" + registries[key] + "\n"
		}
		if address := registries["registry"]; address != "" {
			c.Env = append(c.Env, "npm_config_registry="+address, "pnpm_config_registry="+address)
		}
	}
	return c
}

// searchPath is the PATH that a package's scripts get.
func (in install) searchPath(layout plugins.Layout, pkg string) string {
	var dirs []string
	for _, dir := range slices.Compact([]string{pkg, in.Dir}) {
		dirs = append(dirs, path.Join(layout.Root, dir, "node_modules/.bin"))
	}
	if layout.Deps != "" && in.Manager != npm {
		dirs = append(dirs, path.Join(toolsDir(layout), "bin"))
	}
	return "PATH=" + strings.Join(dirs, ":") + ":$PATH"
}

func (in install) program() string { return strings.Replace(in.Manager, berry, yarn, 1) }
