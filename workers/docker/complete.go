package docker

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"repro/workers"
	"repro/workers/wire"
)

//go:embed complete.sh
var completeScript string

// fetchDir is HOME for a container that downloads. It is removed before any commit.
const fetchDir = "/repro/fetch"

// retryAfter is how long an image that could not be completed is used as it is.
const retryAfter = time.Hour

var lackNames = map[string]string{"cc": workers.CompilerName, "git": "git", "zones": "time zones", "locales": "locales"}

// complete returns an official image with what it lacks added, made once and then kept.
func (b *Backend) complete(ctx context.Context, base workers.Image) (workers.Image, error) {
	tag := "repro-base:" + digest(base.ID, completeScript)
	if info, err := b.api.ImageInspect(ctx, tag); err == nil && info.Config != nil && !expired(info.Config.Labels) {
		return completed(base, info.ID, info.Config.Labels[labelLacks]), nil
	}
	b.Reporter.Status("adding a C compiler, git, time zones and locales to " + base.Name + " where it lacks them (once)")
	id, whole, lacks, err := b.runScript(ctx, base, tag, "add")
	if err == nil && !whole {
		// Offline, the image still serves most tests. A half-done install is not kept.
		id, _, lacks, err = b.runScript(ctx, base, tag, "check")
	}
	if err != nil {
		return workers.Image{}, fmt.Errorf("complete %s: %w", base.Name, err)
	}
	return completed(base, id, lacks), nil
}

func completed(base workers.Image, id, lacks string) workers.Image {
	image := workers.Image{Name: base.Name, ID: id}
	for item := range strings.FieldsSeq(lacks) {
		image.Lacks = append(image.Lacks, lackNames[item])
	}
	return image
}

// runScript commits the container as tag if the script succeeds.
func (b *Backend) runScript(ctx context.Context, base workers.Image, tag, mode string) (id string, ok bool, lacks string, err error) {
	files, env := b.fetchSettings()
	container, worker, err := b.run(ctx, spec{image: base.ID, kind: kindBuilder, network: b.fetchNetwork(ctx), fill: func(id string) error {
		return b.putAgent(ctx, id, base.ID, files)
	}})
	if err != nil {
		return "", false, "", err
	}
	defer worker.Close()
	r, err := worker.Run(ctx, wire.Command{
		Argv: []string{"sh", "-c", completeScript, "sh", mode}, Dir: "/", Timeout: 15 * time.Minute,
		Env: append(env, "REPRO_FETCH="+fetchDir, "PATH=$PATH:/usr/sbin:/sbin"),
	})
	log := strings.TrimSpace(string(r.Log))
	switch {
	case err != nil:
		return "", false, "", err
	case r.Failed() && mode == "add":
		b.Reporter.Status("could not add to " + base.Name + ": " + log[max(0, len(log)-400):])
		return "", false, "", nil
	case r.Failed():
		return "", false, "", fmt.Errorf("%s %s", r.StartErr, log)
	}
	_, lacks, _ = strings.Cut(log[strings.LastIndexByte(log, '\n')+1:], "lacks:")
	marks := labels(kindBase, cacheLife)
	if mode == "check" {
		marks = labels(kindBase, retryAfter)
	}
	marks[labelLacks] = lacks
	id, err = b.commit(ctx, container, base.ID, tag, marks)
	return id, true, lacks, err
}

// fetchSettings returns the files and variables of a container that downloads: what the
// user listed and, on this machine alone, the host's certificate authorities and proxies.
func (b *Backend) fetchSettings() (files map[string]string, env []string) {
	files, env = map[string]string{}, []string{"HOME=" + fetchDir}
	listed := b.Fetch.Env
	if !b.local() { // there the variable stands for its file, since the host's path means nothing
		listed = slices.DeleteFunc(slices.Clone(listed), func(pair string) bool { return strings.HasPrefix(pair, "SSL_CERT_FILE=") })
	}
	trust := b.local() || len(listed) < len(b.Fetch.Env)
	bundles := []string{os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}
	if i := slices.IndexFunc(bundles, func(p string) bool { _, err := os.Stat(p); return err == nil }); i >= 0 && trust {
		files[fetchDir+"/ca.pem"] = bundles[i]
		for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"} {
			env = append(env, name+"="+fetchDir+"/ca.pem")
		}
	}
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if b.local() && slices.Contains([]string{"http_proxy", "https_proxy", "no_proxy", "all_proxy"}, strings.ToLower(name)) {
			env = append(env, pair)
		}
	}
	for _, file := range b.Fetch.Files {
		files[path.Join(fetchDir, workers.BelowHome(file))] = file
	}
	return files, append(env, listed...)
}

func (b *Backend) fetchNetwork(ctx context.Context) string {
	if b.Fetch.Network != "" {
		return b.Fetch.Network
	}
	if _, err := b.api.NetworkInspect(ctx, network.NetworkBridge, client.NetworkInspectOptions{}); err != nil {
		return network.NetworkHost
	}
	return network.NetworkBridge
}
