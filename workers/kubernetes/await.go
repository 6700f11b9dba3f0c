package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"repro/lazy"
	"repro/workers"
)

const (
	// patience is how long an obstacle may last. A pod that is ending frees its room within it.
	patience = 4 * time.Second
	// startLimit leaves time to pull a large image.
	startLimit = 15 * time.Minute
)

// An obstacle keeps a pod from running.
type obstacle struct {
	reason, remedy string
	final          bool // it cannot pass
	full           bool // it may once other pods have ended
	gone           bool // it was this pod's alone
}

func (o *obstacle) Is(target error) bool {
	return o.full && target == workers.ErrNoRoom || o.gone && target == workers.ErrLost
}

var lackOfRoom = lazy.MustCompile(`exceeded quota|Insufficient |Too many pods`)

func (o *obstacle) Error() string { return strings.TrimSpace(o.reason + "\n" + o.remedy) }

// await returns a Job's pod once that runs, and meanwhile renews the Job's lease.
func (b *Backend) await(ctx context.Context, job string) (core.Pod, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("it did not start within %v", startLimit))
	defer cancel()
	began := time.Now()
	renewed, unhindered := began, began
	var pod core.Pod
	for {
		var pods core.PodList
		err := call(ctx, b.podsOf(job), nil, &pods)
		if err == nil && time.Since(renewed) > lease/6 {
			renewed, err = time.Now(), b.setLife(ctx, job, time.Since(began)+lease)
		}
		var found *obstacle
		switch {
		case err != nil:
			return pod, cmp.Or(context.Cause(ctx), err)
		case len(pods.Items) > 0:
			if pod = pods.Items[0]; status(pod).State.Running != nil {
				return pod, nil
			}
			if found = obstacleOf(pod); found == nil && time.Since(began) > patience {
				found = b.warning(ctx, pod.Name, "its node cannot start it", "", "FailedCreatePodSandBox")
			}
		case pod.Name != "":
			return pod, cmp.Or(b.warning(ctx, pod.Name, "it ended", shellRemedy, "Failed"), &obstacle{reason: "it was deleted", gone: true})
		case time.Since(began) > time.Second:
			found = b.warning(ctx, job, "the cluster refused it", "Check the namespace's policies and quotas; one on limits needs a LimitRange with defaults", "FailedCreate")
		}
		if found == nil {
			unhindered = time.Now()
		} else if found.final || time.Since(unhindered) > patience {
			found.full = lackOfRoom().MatchString(found.reason)
			return pod, found
		}
		select {
		case <-ctx.Done():
			return pod, context.Cause(ctx)
		case <-time.After(min(100*time.Millisecond+time.Since(began)/20, 2*time.Second)):
		}
	}
}

// outOfMemory reports whether the kernel killed the pod of a Job whose stream has just ended.
func (b *Backend) outOfMemory(job string) bool {
	for began := time.Now(); time.Since(began) < afterlife; time.Sleep(200 * time.Millisecond) {
		var pods core.PodList
		if call(context.Background(), b.podsOf(job), nil, &pods) != nil || len(pods.Items) == 0 || pods.Items[0].DeletionTimestamp != nil {
			break
		}
		if end := status(pods.Items[0]).State.Terminated; end != nil {
			return end.Reason == "OOMKilled"
		}
	}
	return false
}

func (b *Backend) podsOf(job string) *rest.Request {
	return b.get("pods").Param("labelSelector", "job-name="+job)
}

func status(pod core.Pod) core.ContainerStatus {
	for _, s := range pod.Status.ContainerStatuses {
		if s.Name == container {
			return s
		}
	}
	return core.ContainerStatus{}
}

const shellRemedy = "On Kubernetes an image needs sh, uname, head and chmod"

// obstacleOf returns nil for a pod that is on its way.
func obstacleOf(pod core.Pod) *obstacle {
	state := status(pod).State
	switch waiting := cmp.Or(state.Waiting, &core.ContainerStateWaiting{}); {
	case pod.DeletionTimestamp != nil:
		return &obstacle{reason: "it was deleted", final: true, gone: true}
	case state.Terminated != nil:
		return &obstacle{reason: "it ended: " + cmp.Or(state.Terminated.Message, state.Terminated.Reason), remedy: shellRemedy, final: true}
	case pod.Status.Phase == core.PodFailed:
		return &obstacle{reason: "its node gave it up: " + cmp.Or(pod.Status.Message, pod.Status.Reason), final: true, gone: true}
	case strings.Contains(waiting.Reason, "Image"):
		// The kubelet's next try is ten seconds off, and its next message says less.
		return &obstacle{
			reason: "pulling the image failed: " + waiting.Message, final: true,
			remedy: "Check its name and image_pull_secrets under kubernetes in repro.yaml, or choose another with --image",
		}
	case strings.HasSuffix(waiting.Reason, "Error"):
		return &obstacle{reason: "its node cannot start it: " + waiting.Message}
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == core.PodScheduled && c.Reason == core.PodReasonUnschedulable {
			return &obstacle{reason: "no node can take it: " + c.Message, remedy: "Check node_selector and tolerations under kubernetes in repro.yaml"}
		}
	}
	return nil
}

// warning returns what the cluster last said of an object for the given reason, or nil.
func (b *Backend) warning(ctx context.Context, object, what, remedy, reason string) *obstacle {
	var events core.EventList
	_ = call(ctx, b.get("events").Param("fieldSelector", "involvedObject.name="+object+",reason="+reason), nil, &events)
	if len(events.Items) == 0 {
		return nil
	}
	last := slices.MaxFunc(events.Items, func(a, b core.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return &obstacle{reason: what + ": " + last.Message, remedy: remedy}
}
