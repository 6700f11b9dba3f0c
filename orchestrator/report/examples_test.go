package report

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

const examples = "../../docs/examples/"

func readExample(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(examples + name)
	if err == nil {
		err = yaml.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestGitHubExamples(t *testing.T) {
	for _, name := range []string{"github-sweep.yml", "github-triage.yml"} {
		var workflow struct {
			Jobs map[string]struct {
				If, Needs string
				Steps     []struct{ If, Uses, Run string }
			}
		}
		readExample(t, name, &workflow)
		saves := 0
		for id, job := range workflow.Jobs {
			if job.Needs != "" && job.If != "always()" {
				t.Errorf("%s: %s does not run after a failure", name, id)
			}
			for _, step := range job.Steps {
				saving := strings.HasPrefix(step.Uses, "actions/cache/save@")
				if saving {
					saves++
				}
				if (saving || strings.Contains(step.Uses, "upload-artifact") || strings.Contains(step.Run, "repro show")) && step.If != "always()" {
					t.Errorf("%s: %+v does not run after a failure", name, step)
				}
				if strings.Contains(step.Run, "${{") {
					t.Errorf("%s: an expression is pasted into the script %q", name, step.Run)
				}
			}
		}
		if saves != 1 {
			t.Errorf("%s saves its store %d times", name, saves)
		}
	}
}

func TestGitLabExample(t *testing.T) {
	var jobs map[string]struct {
		Script           []string
		Cache, Artifacts struct {
			When    string
			Paths   []string
			Reports struct{ JUnit string }
		}
	}
	readExample(t, "gitlab-sweep.yml", &jobs)
	job := jobs["sweep"]
	if job.Cache.When != "always" || job.Artifacts.When != "always" || !slices.Equal(job.Cache.Paths, []string{".repro"}) || job.Artifacts.Reports.JUnit == "" {
		t.Errorf("the store or the report is not always kept: %+v", job)
	}
	inOrder(t, strings.Join(job.Script, "\n"), "--store .repro ", "--format junit > "+job.Artifacts.Reports.JUnit)
}
