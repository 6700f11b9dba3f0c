package docker

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"repro/workers"
)

// Labels on everything that repro makes in an engine.
const (
	labelOwner    = "repro.owner" // holds the kind
	labelExpires  = "repro.expires"
	labelMeta     = "repro.meta"
	labelDeps     = "repro.deps" // which incarnation of the dependency volume a snapshot was built with
	labelLacks    = "repro.lacks"
	labelBaseSize = "repro.base-size"

	kindSlot     = "slot"
	kindBuilder  = "builder"
	kindSnapshot = "snapshot"
	kindBase     = "base"
	kindCache    = "cache"
)

const (
	slotLife  = 48 * time.Hour
	cacheLife = 30 * 24 * time.Hour
	// startGrace is how long a container may wait to be started before it counts as abandoned.
	startGrace = 10 * time.Minute
)

func labels(kind string, life time.Duration) map[string]string {
	return map[string]string{labelOwner: kind, labelExpires: time.Now().Add(life).UTC().Format(time.RFC3339Nano)}
}

func expired(marks map[string]string) bool {
	at, err := time.Parse(time.RFC3339Nano, marks[labelExpires])
	return err == nil && time.Now().After(at)
}

var ours = client.Filters{}.Add("label", labelOwner)

// Reap removes the containers that have expired or were abandoned, or else all that do not run.
func (b *Backend) Reap(ctx context.Context, everything bool) (removed int, err error) {
	containers, err := b.api.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: ours})
	for _, c := range containers.Items {
		// A user's own container inherits a snapshot's labels, but not these kinds.
		mine := c.Labels[labelOwner] == kindSlot || c.Labels[labelOwner] == kindBuilder
		abandoned := c.State != container.StateRunning && (everything || time.Since(time.Unix(c.Created, 0)) > startGrace)
		if mine && (abandoned || expired(c.Labels)) {
			b.remove(c.ID)
			removed++
		}
	}
	return removed, err
}

// Tidy removes what has expired in the engine, or else everything of repro's
// that no running command uses. The engine refuses to remove what is in use.
func (b *Backend) Tidy(ctx context.Context, everything bool) (workers.Tidied, error) {
	slots, err1 := b.Reap(ctx, everything)
	tidied := workers.Tidied{Slots: slots}
	images, err2 := b.api.ImageList(ctx, client.ImageListOptions{Filters: ours})
	built, err3 := b.api.ImageList(ctx, client.ImageListOptions{Filters: client.Filters{}.Add("reference", dockerfileRepo)})
	var snapshots []workers.Kept
	var bases []string
	for _, i := range images.Items {
		base, _ := strconv.ParseInt(i.Labels[labelBaseSize], 10, 64)
		if i.Labels[labelOwner] == kindSnapshot {
			snapshots = append(snapshots, workers.Kept{ID: i.ID, Used: time.Unix(i.Created, 0), Size: i.Size - base})
		} else if everything || expired(i.Labels) {
			bases = append(bases, i.ID)
		}
	}
	for _, i := range built.Items {
		for _, tag := range i.RepoTags {
			if strings.HasPrefix(tag, dockerfileRepo+":") && (everything || time.Since(time.Unix(i.Created, 0)) > cacheLife) {
				bases = append(bases, tag)
			}
		}
	}
	tidied.Snapshots = b.removeImages(ctx, workers.Evict(snapshots, everything))
	tidied.Caches = b.removeImages(ctx, bases)

	list, err4 := b.api.VolumeList(ctx, client.VolumeListOptions{Filters: ours})
	for _, v := range list.Items {
		if !everything && !expired(v.Labels) {
			continue
		}
		if _, err := b.api.VolumeRemove(ctx, v.Name, client.VolumeRemoveOptions{}); err == nil {
			tidied.Caches++
		}
	}
	return tidied, errors.Join(err1, err2, err3, err4)
}

func (b *Backend) removeImages(ctx context.Context, ids []string) (removed int) {
	for _, id := range ids {
		if _, err := b.api.ImageRemove(ctx, id, client.ImageRemoveOptions{PruneChildren: true}); err == nil {
			removed++
		}
	}
	return removed
}
