package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"strings"

	"github.com/moby/go-archive"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"repro/workers"
	"repro/workers/agent"
	"repro/workers/wire"
)

func snapshotTag(key string) string           { return "repro-snapshot:" + key }
func depsVolume(source workers.Source) string { return "repro-deps-" + source.Key }
func shortID(id string) string                { return fmt.Sprintf("%.16s", strings.TrimPrefix(id, "sha256:")) }

func volume(name, at string, readOnly bool) mount.Mount {
	return mount.Mount{
		Type: mount.TypeVolume, Source: name, Target: at, ReadOnly: readOnly,
		VolumeOptions: &mount.VolumeOptions{NoCopy: true, Labels: labels(kindCache, cacheLife)},
	}
}

// Find implements workers.Backend.
func (b *Backend) Find(ctx context.Context, key string, source workers.Source) (workers.Snapshot, bool) {
	image, err := b.api.ImageInspect(ctx, snapshotTag(key))
	if err != nil || image.Config == nil {
		return workers.Snapshot{}, false
	}
	// Dependencies expire apart from the snapshot, and tests may need them.
	deps, err := b.api.VolumeInspect(ctx, depsVolume(source), client.VolumeInspectOptions{})
	if err != nil || deps.Volume.Labels[labelExpires] != image.Config.Labels[labelDeps] {
		return workers.Snapshot{}, false
	}
	meta, err := base64.StdEncoding.DecodeString(image.Config.Labels[labelMeta])
	return workers.Snapshot{ID: image.ID, Source: source, Layout: source.Layout(), Meta: meta}, err == nil
}

// withSource starts a container that has the agent, the checkout and the repository's dependencies.
func (b *Backend) withSource(ctx context.Context, s spec, source workers.Source, files map[string]string) (string, *workers.Agent, error) {
	staged, err := os.MkdirTemp(b.Scratch, "snapshot")
	if err != nil {
		return "", nil, err
	}
	defer b.Aside(func() { _ = workers.RemoveAll(staged) })
	if err := source.Stage(path.Join(staged, path.Base(wire.SnapshotDir))); err != nil {
		return "", nil, err
	}
	s.kind, s.mounts = kindBuilder, append(s.mounts, volume(depsVolume(source), wire.DepsDir, false))
	s.fill = func(id string) error {
		if err := b.putAgent(ctx, id, s.image, files); err != nil {
			return err
		}
		return b.put(ctx, id, staged, nil, path.Dir(wire.SnapshotDir))
	}
	return b.run(ctx, s)
}

// Download implements workers.Downloader.
func (b *Backend) Download(ctx context.Context, image workers.Image, source workers.Source) (*workers.Agent, error) {
	files, env := b.fetchSettings()
	_, worker, err := b.withSource(ctx, spec{image: image.ID, network: b.fetchNetwork(ctx)}, source, files)
	if err != nil {
		return nil, err
	}
	if _, err := worker.Setup(ctx, wire.Setup{Env: env}); err != nil {
		worker.Close()
		return nil, err
	}
	return worker, nil
}

// Build implements workers.Backend.
func (b *Backend) Build(ctx context.Context, image workers.Image, source workers.Source, build workers.BuildFunc) (workers.Snapshot, error) {
	id, builder, err := b.withSource(ctx, spec{image: image.ID, network: hostNetwork(source.HostNet), mounts: []mount.Mount{compileCache(image)}}, source, nil)
	if err != nil {
		return workers.Snapshot{}, err
	}
	defer b.Aside(builder.Close)
	if err := b.sendDeps(ctx, id, builder, source.Deps); err != nil {
		return workers.Snapshot{}, fmt.Errorf("copy dependencies to the engine: %w", err)
	}
	return b.keep(ctx, id, builder, workers.Snapshot{ID: image.ID, Image: image, Source: source}, build)
}

// Rebuild implements workers.Rebuilder.
func (b *Backend) Rebuild(ctx context.Context, image workers.Image, base workers.Snapshot, build workers.BuildFunc) (workers.Snapshot, error) {
	id, builder, err := b.run(ctx, spec{image: base.ID, kind: kindBuilder, mounts: []mount.Mount{compileCache(image), volume(depsVolume(base.Source), wire.DepsDir, false)}})
	if err != nil {
		return workers.Snapshot{}, err
	}
	defer b.Aside(builder.Close)
	base.Image = image
	return b.keep(ctx, id, builder, base, build)
}

// A compile cache does not know C headers apart, so each image has its own.
func compileCache(image workers.Image) mount.Mount {
	return volume("repro-cache-"+shortID(image.ID), wire.CacheDir, false)
}

// keep builds in a container that was started from base, and commits it.
func (b *Backend) keep(ctx context.Context, id string, builder *workers.Agent, base workers.Snapshot, build workers.BuildFunc) (workers.Snapshot, error) {
	source := base.Source
	key, meta, err := build(ctx, builder, source.Layout())
	if err == nil {
		err = builder.Seal(ctx, true)
	}
	if err != nil {
		return workers.Snapshot{}, err
	}
	deps, err := b.api.VolumeInspect(ctx, depsVolume(source), client.VolumeInspectOptions{})
	if err != nil {
		return workers.Snapshot{}, err
	}
	marks := labels(kindSnapshot, workers.KeptFor)
	marks[labelMeta], marks[labelDeps] = base64.StdEncoding.EncodeToString(meta), deps.Volume.Labels[labelExpires]
	committed, err := b.commit(ctx, id, base.ID, snapshotTag(key), marks)
	return workers.Snapshot{ID: committed, Image: base.Image, Source: source, Layout: source.Layout(), Meta: meta}, err
}

// commit keeps a container that was started from base as an image.
func (b *Backend) commit(ctx context.Context, id, base, tag string, marks map[string]string) (string, error) {
	from, err := b.api.ImageInspect(ctx, base)
	if err != nil {
		return "", err
	}
	marks[labelBaseSize] = fmt.Sprint(from.Size)
	made, err := b.api.ContainerCommit(ctx, id, client.ContainerCommitOptions{Reference: tag, NoPause: true, Config: &container.Config{Labels: marks}})
	if err != nil {
		return "", fmt.Errorf("commit %s: %w", tag, err)
	}
	return made.ID, nil
}

// sendDeps copies the files that the engine's volume does not have yet.
func (b *Backend) sendDeps(ctx context.Context, id string, builder *workers.Agent, dir string) error {
	here, err := agent.FileStamps(dir)
	if err != nil {
		return err
	}
	there, err := builder.List(ctx, wire.DepsDir)
	if err != nil {
		return err
	}
	var missing []string
	for name, stamp := range here {
		if sent, ok := there[name]; !ok || sent != stamp {
			missing = append(missing, name)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return b.put(ctx, id, dir, missing, wire.DepsDir)
}

// put copies the named files of a host folder, or all of them, into a container's folder.
func (b *Backend) put(ctx context.Context, id, from string, files []string, to string) error {
	stream, err := archive.TarWithOptions(from, &archive.TarOptions{IncludeFiles: files, ChownOpts: &archive.ChownOpts{}})
	if err != nil {
		return err
	}
	_, err = b.api.CopyToContainer(ctx, id, client.CopyToContainerOptions{DestinationPath: to, Content: stream})
	return errors.Join(err, stream.Close())
}

// putAgent copies in the agent for the image's architecture, and further files as putFiles does.
func (b *Backend) putAgent(ctx context.Context, id, image string, further map[string]string) error {
	info, err := b.api.ImageInspect(ctx, image)
	if err != nil {
		return err
	}
	program, err := b.Agents.Linux(ctx, info.Architecture)
	if err != nil {
		return err
	}
	files := map[string]string{wire.AgentPath: program}
	maps.Copy(files, further)
	return b.putFiles(ctx, id, files)
}

// putFiles copies host files into a container. It maps each place there to the file for it.
func (b *Backend) putFiles(ctx context.Context, id string, files map[string]string) error {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for to, from := range files {
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		if err := w.WriteHeader(&tar.Header{Name: to[1:], Mode: 0o755, Size: int64(len(data))}); err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	_, err := b.api.CopyToContainer(ctx, id, client.CopyToContainerOptions{DestinationPath: "/", Content: &buf})
	return err
}
