package docker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/containerd/errdefs"
	"github.com/docker/cli/cli/command"
	"github.com/moby/go-archive"
	"github.com/moby/moby/api/types/jsonstream"
	"github.com/moby/moby/api/types/registry"
	"github.com/moby/moby/client"
	"github.com/moby/patternmatcher/ignorefile"

	"repro/workers"
)

// dockerfileRepo holds the images built from Dockerfiles.
const dockerfileRepo = "repro-dockerfile"

// Resolve implements workers.Backend.
func (b *Backend) Resolve(ctx context.Context, need workers.Need) (workers.Image, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	asked := fmt.Sprint(need.Image, need.Defaults)
	if d := need.Dockerfile; d != nil {
		asked = digest(d.Path, d.Context, d.Source.Digest)
	}
	if known, ok := b.images[asked]; ok {
		return known, nil
	}
	var found workers.Image
	var err error
	switch {
	case need.Dockerfile != nil:
		found, err = b.buildImage(ctx, *need.Dockerfile, dockerfileRepo+":"+asked)
	case need.Image != "":
		found, err = b.obtain(ctx, need.Present, need.Image)
	case len(need.Defaults) == 0:
		err = errors.New("this driver has no such default image; name one under images in repro.yaml")
	default:
		if found, err = b.obtain(ctx, need.Present, need.Defaults...); err == nil {
			found, err = b.complete(ctx, found)
		}
	}
	if err == nil {
		b.images[asked] = found
	}
	return found, err
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// obtain returns the first of the images that the engine has, or else pulls the first.
func (b *Backend) obtain(ctx context.Context, present bool, names ...string) (workers.Image, error) {
	for _, name := range names {
		if info, err := b.api.ImageInspect(ctx, name); !errdefs.IsNotFound(err) {
			return workers.Image{Name: name, ID: info.ID}, err
		}
	}
	if present {
		return workers.Image{}, fmt.Errorf("image %s is not on the engine\nPull it, or choose another with --image", names[0])
	}
	if err := b.pull(ctx, names[0]); err != nil {
		return workers.Image{}, fmt.Errorf("image %s is not on the engine, and pulling it failed: %w\n"+
			"Check its name, run `docker login` if it is private, or choose another with --image", names[0], err)
	}
	info, err := b.api.ImageInspect(ctx, names[0])
	return workers.Image{Name: names[0], ID: info.ID}, err
}

func (b *Backend) pull(ctx context.Context, name string) error {
	auth, err := command.RetrieveAuthTokenFromImage(b.config, name)
	if err != nil {
		return err
	}
	b.Reporter.Status("pulling " + name)
	stream, err := b.api.ImagePull(ctx, name, client.ImagePullOptions{RegistryAuth: auth})
	if err != nil {
		return err
	}
	layers := map[string]jsonstream.Progress{}
	var done, total int64
	defer func() { b.Reporter.Transfer(name, total, total) }()
	return follow(stream, func(m jsonstream.Message) {
		if m.Status != "Downloading" || m.Progress == nil || m.Progress.Total <= 0 {
			return
		}
		was := layers[m.ID]
		layers[m.ID] = *m.Progress
		if done, total = done+m.Progress.Current-was.Current, total+m.Progress.Total-was.Total; done < total {
			b.Reporter.Transfer(name, done, total)
		}
	})
}

// follow reads the engine's account of a pull or build, which also carries its error.
func follow(stream io.ReadCloser, each func(jsonstream.Message)) error {
	defer func() { _ = stream.Close() }()
	for dec := json.NewDecoder(stream); ; {
		var m jsonstream.Message
		switch err := dec.Decode(&m); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case m.Error != nil:
			return m.Error
		}
		each(m)
	}
}

func (b *Backend) buildImage(ctx context.Context, d workers.Dockerfile, tag string) (workers.Image, error) {
	if info, err := b.api.ImageInspect(ctx, tag); err == nil {
		return workers.Image{Name: d.Path, ID: info.ID}, nil
	}
	b.Reporter.Status("building the image from " + d.Path)
	root := filepath.Join(b.Scratch, digest(tag, b.machine))
	if err := d.Source.Write(root); err != nil {
		return workers.Image{}, err
	}
	dir := filepath.Join(root, d.Context)
	file, err := filepath.Rel(dir, filepath.Join(root, d.Path))
	if _, missing := os.Stat(filepath.Join(root, d.Path)); err != nil || missing != nil || !filepath.IsLocal(file) {
		return workers.Image{}, fmt.Errorf("%s is not a tracked file within its build context", d.Path)
	}
	var ignored []string
	if f, err := os.Open(filepath.Join(dir, ".dockerignore")); err == nil {
		ignored, err = ignorefile.ReadAll(f)
		if err = errors.Join(err, f.Close()); err != nil {
			return workers.Image{}, err
		}
	}
	files, err := archive.TarWithOptions(dir, &archive.TarOptions{ExcludePatterns: append(ignored, "!"+file), ChownOpts: &archive.ChownOpts{}})
	if err != nil {
		return workers.Image{}, err
	}
	defer func() { _ = files.Close() }()
	// No labels: they would give each checkout a new image, where the engine's cache gives the same.
	response, err := b.api.ImageBuild(ctx, files, client.ImageBuildOptions{
		Dockerfile: file, Tags: []string{tag}, ForceRemove: true, NetworkMode: b.fetchNetwork(ctx), AuthConfigs: b.credentials(),
	})
	log := &workers.Tail{}
	if err == nil {
		err = follow(response.Body, func(m jsonstream.Message) { _, _ = io.WriteString(log, m.Stream) })
	}
	if err != nil {
		return workers.Image{}, fmt.Errorf("build %s: %w\n%s", d.Path, err, log)
	}
	info, err := b.api.ImageInspect(ctx, tag)
	return workers.Image{Name: d.Path, ID: info.ID}, err
}

// credentials returns every registry login, as a Dockerfile may name any. Another machine gets none.
func (b *Backend) credentials() map[string]registry.AuthConfig {
	if !b.local() {
		return nil
	}
	// As for the docker command, a broken helper only leaves its registries without a login.
	all, _ := b.config.GetAllCredentials()
	auths := map[string]registry.AuthConfig{}
	for server, a := range all {
		auths[server] = registry.AuthConfig{
			Username: a.Username, Password: a.Password, ServerAddress: cmp.Or(a.ServerAddress, server),
			IdentityToken: a.IdentityToken, RegistryToken: a.RegistryToken,
		}
	}
	return auths
}
