// Package kubernetes runs attempts in the pods of Jobs, which pass the
// restricted Pod Security level.
//
// It needs no registry and no volume: the agent, the snapshot and the
// dependencies reach each pod through its standard input, and rest on this
// machine as archives. A pod ends with that stream, and its Job removes itself.
package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	authorization "k8s.io/api/authorization/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"repro/workers"
	"repro/workers/agentbin"
)

// Options choose a cluster, and say where in it pods may run.
type Options struct {
	// Without Kubeconfig, Context or Namespace, kubectl's rules apply, and last a pod's own credentials.
	Kubeconfig, Context, Namespace string

	NodeSelector map[string]string
	Tolerations  []Toleration
	PullSecrets  []string

	Agents   agentbin.Store
	Dir      string // snapshots, compile caches and what pods fetched
	Scratch  string // a folder that the caller removes; on the same file system as Dir
	Fetch    Fetch
	Reporter workers.Reporter
}

// A Toleration lets pods onto nodes with a taint. Its fields are those of Kubernetes.
type Toleration struct{ Key, Operator, Value, Effect string }

// Fetch is all that a pod which downloads is given.
type Fetch struct {
	Env   []string // NAME=value
	Files []string // host files to put at the same place below its HOME
}

// A Backend is one namespace of a cluster.
type Backend struct {
	Options
	config  *rest.Config
	api     *rest.RESTClient
	version string

	mu     sync.Mutex
	images map[string]workers.Image // resolved so far, by name
}

const (
	// maxNodes is the most that Kubernetes supports. Counting them would take a permission beyond the namespace.
	maxNodes   = 5000
	apiTimeout = 15 * time.Second
)

// New connects to a cluster.
func New(ctx context.Context, options Options) (*Backend, error) {
	klog.SetSlogLogger(slog.New(slog.DiscardHandler)) // client-go would log each stream that ends
	b := &Backend{Options: options, images: map[string]workers.Image{}}
	if err := b.configure(); err != nil {
		return nil, fmt.Errorf("choose a cluster: %w\nCheck --kubeconfig, --kube-context and KUBECONFIG", err)
	}
	var version struct{ GitVersion string }
	if err := call(ctx, b.api.Get().AbsPath("/version"), nil, &version); err != nil {
		return nil, fmt.Errorf("the cluster at %s does not answer: %w\nCheck --kubeconfig and --kube-context, and that you are logged in", b.config.Host, err)
	}
	b.version = version.GitVersion
	return b, nil
}

func (b *Backend) configure() (err error) {
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{CurrentContext: b.Context}
	rules.ExplicitPath, rules.MigrationRules, overrides.Context.Namespace = b.Kubeconfig, nil, b.Namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	if b.config, err = loader.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return errors.New("no kubeconfig names one, and repro is not in a pod")
	} else if err != nil {
		return err
	}
	if b.Namespace, _, err = loader.Namespace(); err != nil {
		return err
	}
	// Objects travel as plain JSON, so the scheme need only know the server's errors.
	scheme := runtime.NewScheme()
	meta.AddToGroupVersion(scheme, core.SchemeGroupVersion)
	b.config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	b.config.UserAgent, b.config.QPS, b.config.Burst = "repro", 200, 400
	b.api, err = rest.UnversionedRESTClientFor(b.config)
	return err
}

// call sends body, unless it is nil, and likewise reads the answer.
func call(ctx context.Context, request *rest.Request, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return err
		}
		request.Body(data)
	}
	result := request.Do(ctx)
	if err := result.Error(); err != nil || answer == nil {
		return err
	}
	data, _ := result.Raw()
	return json.Unmarshal(data, answer)
}

func (b *Backend) request(method, group, resource string) *rest.Request {
	r := b.api.Verb(method).AbsPath(group).Namespace(b.Namespace).Resource(resource)
	if method == http.MethodPatch {
		return r.SetHeader("Content-Type", "application/merge-patch+json")
	}
	return r.SetHeader("Content-Type", runtime.ContentTypeJSON)
}

func (b *Backend) jobs(method string) *rest.Request {
	return b.request(method, "/apis/batch/v1", "jobs")
}

func (b *Backend) get(resource string) *rest.Request {
	return b.request(http.MethodGet, "/api/v1", resource)
}

// Info implements workers.Backend.
func (b *Backend) Info() workers.Info {
	return workers.Info{
		Name: "kubernetes", Machine: b.config.Host, Machines: maxNodes, Images: true, OwnNetwork: true,
		Caveat: "On Kubernetes, the network was the cluster's, and repro's agent ran as the test's user.",
	}
}

// needed lists all that repro asks of a namespace. docs/examples/kubernetes-rbac.yml grants just this.
var needed = []struct{ group, resource, verbs string }{
	{"batch", "jobs", "create list patch delete"},
	{"", "pods", "list"},
	{"", "pods/attach", "get create"},
	{"", "events", "list"},
}

// Describe says what the cluster is. Its error names each permission that is missing.
func (b *Backend) Describe(ctx context.Context) (string, error) {
	var missing []string
	for _, n := range needed {
		resource, part, _ := strings.Cut(n.resource, "/")
		for verb := range strings.FieldsSeq(n.verbs) {
			var review authorization.SelfSubjectAccessReview
			review.Spec.ResourceAttributes = &authorization.ResourceAttributes{Namespace: b.Namespace, Verb: verb, Group: n.group, Resource: resource, Subresource: part}
			ask := b.api.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").SetHeader("Content-Type", runtime.ContentTypeJSON)
			if err := call(ctx, ask, review, &review); err != nil {
				return "", fmt.Errorf("ask the cluster for your permissions: %w", err)
			}
			if !review.Status.Allowed {
				missing = append(missing, verb+" "+n.resource)
			}
		}
	}
	if len(missing) > 0 {
		return "", fmt.Errorf("in the namespace %s, you lack the permission to %s\nChoose another with --namespace, or apply repro's docs/examples/kubernetes-rbac.yml there",
			b.Namespace, strings.Join(missing, ", "))
	}
	return fmt.Sprintf("cluster %s at %s; namespace %s, with every permission needed", b.version, b.config.Host, b.Namespace), nil
}
