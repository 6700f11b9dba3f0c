package kubernetes

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"time"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"repro/workers"
	"repro/workers/wire"
)

// labelOwner is on every Job and pod of repro's, and holds its kind.
const (
	labelOwner = "repro.owner"

	kindProbe   = "probe"
	kindBuilder = "builder"
	kindSlot    = "slot"
)

const (
	container = "worker"
	// lease is how long a Job outlives repro if no stream to its pod would end it.
	lease = 30 * time.Second
	// afterlife is how long a pod that has ended can still say why.
	afterlife = 5 * time.Second
	// maxSilence ends a pod whose node has gone without closing its stream.
	maxSilence = 30 * time.Second
	// slotLife bounds a pod that has a stream.
	slotLife = 48 * time.Hour

	// Requests are small, since most tests mostly wait.
	requestedMillicores = 100
	requestedMemory     = 128 << 20
)

// A spec is a pod to run the agent in.
type spec struct {
	kind, image string
	arch        string // "" for any
	limits      workers.Limits
}

// accounts replace the image's, to which the agent could not add its user.
var accounts = map[string]string{
	"passwd": fmt.Sprintf("root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n%s:x:%d:%[2]d:%[1]s:%[3]s:/bin/sh\n",
		wire.UserName, wire.UserID, wire.HomeDir),
	"group": fmt.Sprintf("root:x:0:\nnogroup:x:65534:\n%s:x:%d:\n", wire.UserName, wire.UserID),
}

func (b *Backend) job(s spec) batch.Job {
	labels := map[string]string{labelOwner: s.kind}
	template := core.PodTemplateSpec{Labels: labels, Spec: core.PodSpec{
		RestartPolicy: core.RestartPolicyNever, Hostname: wire.Hostname,
		AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
		// The agent outlasts SIGTERM, which a test may send it too.
		TerminationGracePeriodSeconds: new(int64(1)),
		SecurityContext: &core.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(wire.UserID)), RunAsGroup: new(int64(wire.UserID)),
			SeccompProfile: &core.SeccompProfile{Type: core.SeccompProfileTypeRuntimeDefault},
		},
		TopologySpreadConstraints: []core.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: core.LabelHostname, WhenUnsatisfiable: core.ScheduleAnyway, LabelSelector: &meta.LabelSelector{MatchLabels: labels},
		}},
		Containers: []core.Container{{
			Name: container, Image: s.image, Command: []string{"sh", "-c", bootstrap}, WorkingDir: "/", Stdin: true, StdinOnce: true,
			Resources: resources(s.limits),
			// Nothing could undo a write to the image's own folders.
			SecurityContext: &core.SecurityContext{
				AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &core.Capabilities{Drop: []core.Capability{"ALL"}},
			},
		}},
	}}
	addVolumes(&template)
	b.place(&template.Spec, s.arch)
	return batch.Job{
		GenerateName: "repro-" + s.kind + "-", Labels: labels,
		Spec: batch.JobSpec{
			Template: template, BackoffLimit: new(int32(0)), ActiveDeadlineSeconds: new(int64(lease.Seconds())),
			TTLSecondsAfterFinished: new(int32(afterlife.Seconds())),
		},
	}
}

func resources(limits workers.Limits) core.ResourceRequirements {
	r := core.ResourceRequirements{Limits: core.ResourceList{}}
	millicores, memory := int64(requestedMillicores), int64(requestedMemory)
	if limit := int64(math.Round(limits.CPUs * 1000)); limit > 0 {
		r.Limits[core.ResourceCPU], millicores = *resource.NewMilliQuantity(limit, resource.DecimalSI), min(millicores, limit)
	}
	if limits.Memory > 0 {
		r.Limits[core.ResourceMemory], memory = *resource.NewQuantity(limits.Memory, resource.BinarySI), min(memory, limits.Memory)
	}
	r.Requests = core.ResourceList{
		core.ResourceCPU: *resource.NewMilliQuantity(millicores, resource.DecimalSI), core.ResourceMemory: *resource.NewQuantity(memory, resource.BinarySI),
	}
	return r
}

func addVolumes(t *core.PodTemplateSpec) {
	mounts := &t.Spec.Containers[0].VolumeMounts
	for i, dir := range []string{wire.BaseDir, wire.HomeDir, "/tmp", "/var/tmp"} {
		name := fmt.Sprint("empty-", i)
		t.Spec.Volumes = append(t.Spec.Volumes, core.Volume{Name: name, EmptyDir: &core.EmptyDirVolumeSource{}})
		*mounts = append(*mounts, core.VolumeMount{Name: name, MountPath: dir})
	}
	// Files made from annotations need no ConfigMap, and so no permission for one.
	files := &core.DownwardAPIVolumeSource{}
	t.Annotations = map[string]string{}
	for name, text := range accounts {
		t.Annotations["repro."+name] = text
		files.Items = append(files.Items, core.DownwardAPIVolumeFile{Path: name, FieldRef: &core.ObjectFieldSelector{FieldPath: "metadata.annotations['repro." + name + "']"}})
		*mounts = append(*mounts, core.VolumeMount{Name: "accounts", SubPath: name, MountPath: "/etc/" + name, ReadOnly: true})
	}
	t.Spec.Volumes = append(t.Spec.Volumes, core.Volume{Name: "accounts", DownwardAPI: files})
}

// place applies the user's settings.
func (b *Backend) place(pod *core.PodSpec, arch string) {
	pod.NodeSelector = map[string]string{core.LabelOSStable: "linux"}
	if arch != "" {
		pod.NodeSelector[core.LabelArchStable] = arch
	}
	maps.Copy(pod.NodeSelector, b.NodeSelector)
	for _, t := range b.Tolerations {
		pod.Tolerations = append(pod.Tolerations, core.Toleration{Key: t.Key, Operator: core.TolerationOperator(t.Operator), Value: t.Value, Effect: core.TaintEffect(t.Effect)})
	}
	for _, name := range b.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, core.LocalObjectReference{Name: name})
	}
}

// setLife sets how long after its start the cluster ends a Job.
func (b *Backend) setLife(ctx context.Context, job string, life time.Duration) error {
	patch := map[string]any{"spec": map[string]int{"activeDeadlineSeconds": int(life.Seconds())}}
	return call(ctx, b.jobs(http.MethodPatch).Name(job), patch, nil)
}

// remove deletes a Job and its pod, even after an interrupt.
func (b *Backend) remove(job string) error {
	return call(context.Background(), b.jobs(http.MethodDelete).Name(job).Param("propagationPolicy", string(meta.DeletePropagationBackground)), nil, nil)
}

// Tidy removes the Jobs that have ended or are past their deadline, which the cluster normally does itself.
// Any other may be in use by a command on another machine.
func (b *Backend) Tidy(ctx context.Context) (tidied workers.Tidied, err error) {
	var jobs batch.JobList
	err = call(ctx, b.jobs(http.MethodGet).Param("labelSelector", labelOwner), nil, &jobs)
	for _, job := range jobs.Items {
		if expired(job, time.Now()) && b.remove(job.Name) == nil {
			tidied.Slots++
		}
	}
	return tidied, err
}

func expired(job batch.Job, now time.Time) bool {
	const skew = 10 * time.Minute // between this machine's clock and the cluster's
	life := job.Spec.ActiveDeadlineSeconds
	return job.Status.Succeeded+job.Status.Failed > 0 || life != nil && now.Sub(job.CreationTimestamp.Time) > time.Duration(*life)*time.Second+skew
}
