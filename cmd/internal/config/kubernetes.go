package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// KubernetesBackend is the name of that backend, and of its key in the file.
const KubernetesBackend = "kubernetes"

// Kubernetes chooses a cluster, and says where in it pods may run.
type Kubernetes struct {
	Kubeconfig, Context, Namespace string

	NodeSelector map[string]string
	Tolerations  []Toleration
	PullSecrets  []string
}

// A Toleration has the fields that Kubernetes gives one.
type Toleration struct{ Key, Operator, Value, Effect string }

func (r *reader) kubernetes(backend, root string) Kubernetes {
	k := r.file.kubernetes
	k.Kubeconfig, k.Context, k.Namespace = r.text("kubeconfig"), r.text("kube-context"), strings.TrimSpace(r.text("namespace"))
	if r.fromFile("kubeconfig") {
		k.Kubeconfig = expand(k.Kubeconfig, filepath.Join(root, r.file.dir))
	}
	// The file and the variables may serve several backends, but a flag that does nothing is a slip.
	for _, key := range []string{"kubeconfig", "kube-context", "namespace"} {
		if r.flags.Changed(key) && backend != KubernetesBackend {
			r.fail(key, errors.New("it needs --backend kubernetes"))
		}
	}
	if r.flags.Changed("engine") && backend == KubernetesBackend {
		r.fail("engine", errors.New("it has no use with the kubernetes backend"))
	}
	return k
}

func (k *Kubernetes) read(n *yaml.Node) error {
	return eachKey(n, []string{"node-selector", "tolerations", "image-pull-secrets"}, func(key string, n *yaml.Node) (err error) {
		switch key {
		case "node-selector":
			k.NodeSelector = map[string]string{}
			return eachEntry(n, func(label string, n *yaml.Node) (err error) {
				k.NodeSelector[label], err = oneText(n)
				return err
			})
		case "tolerations":
			return k.readTolerations(n)
		}
		k.PullSecrets, err = texts(n)
		return err
	})
}

func (k *Kubernetes) readTolerations(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && !isNull(list) {
		return fmt.Errorf("line %d: expected a list such as [{key: spot, operator: Exists}]", list.Line)
	}
	for _, item := range list.Content {
		var t Toleration
		err := eachKey(item, []string{"key", "operator", "value", "effect"}, func(key string, n *yaml.Node) (err error) {
			switch key {
			case "key":
				t.Key, err = oneText(n)
			case "value":
				t.Value, err = oneText(n)
			case "operator":
				t.Operator, err = oneOf(n, "Equal", "Exists")
			default:
				t.Effect, err = oneOf(n, "NoSchedule", "PreferNoSchedule", "NoExecute")
			}
			return err
		})
		if err != nil {
			return err
		}
		k.Tolerations = append(k.Tolerations, t)
	}
	return nil
}

func oneText(n *yaml.Node) (string, error) {
	if n.Kind != yaml.ScalarNode {
		return "", fmt.Errorf("line %d: expected a single value", n.Line)
	}
	values, err := texts(n)
	return strings.TrimSpace(strings.Join(values, "")), err
}

// oneOf returns a value as choices spell it.
func oneOf(n *yaml.Node, choices ...string) (string, error) {
	text, err := oneText(n)
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
	switch {
	case err != nil || text == "":
		return "", err
	case i < 0:
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
	}
	return choices[i], nil
}
