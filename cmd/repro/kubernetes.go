package main

import (
	"context"

	"repro/cmd/internal/config"
	"repro/orchestrator"
	"repro/workers"
	"repro/workers/kubernetes"
)

// kubernetesDir is the backend's folder within the cache.
const kubernetesDir = "kubernetes"

func (a *app) onKubernetes() bool { return a.Backend == config.KubernetesBackend }

// openCluster also says what the cluster is. A missing permission is an error here, before any pod is made.
func (a *app) openCluster(ctx context.Context, scratch string) (_ *kubernetes.Backend, about string, _ error) {
	k := a.Kubernetes
	options := kubernetes.Options{
		Kubeconfig: k.Kubeconfig, Context: k.Context, Namespace: k.Namespace, NodeSelector: k.NodeSelector, PullSecrets: k.PullSecrets,
		Agents: a.agents(), Dir: a.cached(kubernetesDir), Scratch: scratch, Reporter: a.progress,
		Fetch: kubernetes.Fetch{Env: workers.HostVariables(a.Fetch.PassEnv), Files: a.Fetch.Files},
	}
	for _, t := range k.Tolerations {
		options.Tolerations = append(options.Tolerations, kubernetes.Toleration(t))
	}
	cluster, err := kubernetes.New(ctx, options)
	if err == nil {
		about, err = cluster.Describe(ctx)
	}
	return cluster, about, err
}

func (a *app) clusterChoice(scratch string) []orchestrator.BackendChoice {
	return []orchestrator.BackendChoice{{Required: true, Open: func(ctx context.Context) (workers.Backend, error) {
		cluster, _, err := a.openCluster(ctx, scratch)
		if err != nil {
			return nil, err
		}
		kubernetes.TidyArchives(a.cached(kubernetesDir), false)
		_, _ = cluster.Tidy(ctx)
		return cluster, nil
	}}}
}

func (a *app) checkCluster(ctx context.Context, scratch string) []check {
	_, about, err := a.openCluster(ctx, scratch)
	return []check{checked(config.KubernetesBackend, about, err, true)}
}

// cleanCluster removes the archives on this machine, and expired Jobs only if the user chose the cluster.
func (a *app) cleanCluster(ctx context.Context) (tidied workers.Tidied, _ error) {
	if a.onKubernetes() || a.Backend == "auto" {
		tidied = kubernetes.TidyArchives(a.cached(kubernetesDir), true)
	}
	if !a.onKubernetes() {
		return tidied, nil
	}
	cluster, _, err := a.openCluster(ctx, "")
	if err != nil {
		return tidied, err
	}
	jobs, err := cluster.Tidy(ctx)
	tidied.Slots = jobs.Slots
	return tidied, err
}
