package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"repro/workers"
)

// Resolve implements workers.Backend. Only a pod can tell what a name stands for, so it starts one.
func (b *Backend) Resolve(ctx context.Context, need workers.Need) (workers.Image, error) {
	name := need.Image
	switch {
	case need.Dockerfile != nil:
		return workers.Image{}, fmt.Errorf("repro cannot build %s on Kubernetes\n"+
			"Push its image to a registry that the cluster can reach, and name that under images in repro.yaml", need.Dockerfile.Path)
	case name == "" && len(need.Defaults) == 0:
		return workers.Image{}, errors.New("this driver has no such default image; name one under images in repro.yaml")
	case name == "":
		name = need.Defaults[0]
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if known, ok := b.images[name]; ok {
		return known, nil
	}
	if need.Present {
		return workers.Image{}, fmt.Errorf("the cluster might have to pull %s\nName it under images in repro.yaml, or choose one with --image", name)
	}
	b.Reporter.Status("starting a pod of " + name)
	probe, err := b.open(ctx, spec{kind: kindProbe, image: name})
	if err != nil {
		return workers.Image{}, err
	}
	probe.close()
	// One digest may cover several architectures, and a build serves only its own.
	image := workers.Image{Name: name, ID: probe.arch + "/" + strings.TrimPrefix(probe.imageID, "docker-pullable://")}
	if need.Image == "" && !probe.compiles {
		image.Lacks = []string{workers.CompilerName}
	}
	b.images[name] = image
	return image, nil
}

// specFor returns a pod of a resolved image. It goes by the digest if that came from the image's own
// repository, so that a tag which moves changes nothing. One that was loaded onto the nodes has only its name.
func specFor(kind string, image workers.Image) spec {
	arch, id, _ := strings.Cut(image.ID, "/")
	s := spec{kind: kind, image: image.Name, arch: arch}
	repository := image.Name
	if colon := strings.LastIndexByte(repository, ':'); colon > strings.LastIndexByte(repository, '/') {
		repository = repository[:colon]
	}
	if strings.Contains("/"+id, "/"+repository+"@") {
		s.image = id
	}
	return s
}
