package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	layers := map[string]int{"cmd": 3, "orchestrator": 2, "workers": 1, "plugins": 1, "profiles": 0, "lazy": -1}
	backends := []string{"repro/workers/docker", "repro/workers/sandbox", "repro/workers/host", "repro/workers/kubernetes"}
	homes := map[string]string{
		"github.com/moby/moby/": "repro/workers/docker", "github.com/docker/cli/": "repro/workers/docker", "modernc.org/": "repro/orchestrator/store",
		"github.com/hashicorp/": "repro/plugins", "github.com/spf13/viper": "repro/cmd/internal/config", "github.com/olekukonko/": "repro/orchestrator/report",
		"k8s.io/": "repro/workers/kubernetes",
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "repro/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(pkg string) string { return strings.Split(pkg, "/")[1] }
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		from := words[0]
		for _, to := range words[1:] {
			ours, standard := strings.HasPrefix(to, "repro/"), !strings.Contains(strings.Split(to, "/")[0], ".")
			wrong := ours && layer(to) != layer(from) && layers[layer(to)] >= layers[layer(from)] ||
				slices.Contains(backends, to) && layer(from) != "cmd" ||
				strings.HasPrefix(to, "repro/plugins/") && to != "repro/plugins/junit" && layer(from) == "orchestrator"
			if from == "repro/workers/agent" || from == "repro/workers/wire" {
				wrong = wrong || (ours || !standard) && to != "repro/workers/wire" && !strings.HasPrefix(to, "golang.org/x/sys/")
			}
			for library, home := range homes {
				wrong = wrong || strings.HasPrefix(to, library) && from != home
			}
			if wrong {
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}
