package e2e

import (
	"testing"

	"repro/orchestrator/verdict"
)

const (
	nodeSilenced = "src/focus.test.js > silenced"
	nodeWobbles  = "src/focus.test.js > wobbles"
	nodeLost     = "src/lost.tests.js > overlooked"
	mendNode     = "sed -i 's/test.only/test/' src/focus.test.js && mv src/lost.tests.js src/lost.test.js"
)

// onNodeAudits gives a test each runner's faulty project. Its test script replaces NODE_OPTIONS, as many do.
func onNodeAudits(t *testing.T, test func(p *project, runner string)) {
	for _, runner := range []string{"vitest", "jest"} {
		t.Run(runner, func(t *testing.T) {
			p := newProjectIn(t, "sandbox", "projects/audit-"+runner, "node")
			npmInstall(p)
			test(p, runner)
		})
	}
}

func (o outcome) blamesNodeFaults() {
	o.t.Helper()
	o.blames(verdict.Undiscovered, "test.only at src/focus.test.js:3", nodeSilenced, nodeWobbles)
	o.blames(verdict.Undiscovered, "not included", nodeLost)
	o.counts(4, 3, 3)
}

func TestAuditNode(t *testing.T) {
	sideBySide(t)
	onNodeAudits(t, func(p *project, runner string) {
		p.audit(verdict.Hollow, "").blamesNodeFaults()
		// The project's own reporter wrote this during the audit.
		p.audit(verdict.Hollow, "--reports junit.xml").blamesNodeFaults()

		p.shell(mendNode)
		p.audit(verdict.Stable, "-- npm test").counts(7, 3, 0)
		own := "-- node_modules/.bin/" + runner + " focus"
		p.audit(verdict.Hollow, own+" -t typo").blames(verdict.Undiscovered, "-t typo", nodeSilenced)
		p.env = append(p.env, "WOBBLE=1")
		p.audit(verdict.Flaky, own).blames(verdict.Retried, "1 of 2", nodeWobbles)
	})
}

func TestAuditNodeFiltersAndRun(t *testing.T) {
	onlyIfThorough(t)
	sideBySide(t)
	onNodeAudits(t, func(p *project, runner string) {
		p.run(verdict.Hollow, quick+"--count 1").blamesNodeFaults()
		p.run(verdict.Hollow, "--profile clean --count 1 --host-count 1").blamesNodeFaults()
		p.run(verdict.Stable, quick+"--count 1 --test-arg shapes")

		p.shell(mendNode)
		p.commit()
		p.run(verdict.Stable, quick+"--count 1").counts(7, 3, 0)
		p.audit(verdict.Stable, "src/focus.test.js").counts(3, 0, 0)
		own := "-- npx " + runner
		p.audit(verdict.Stable, own+" -t chosen").counts(1, 9, 0)
		p.audit(verdict.Hollow, own+" focus typo").blames(verdict.Undiscovered, "matches no test", "typo")
		p.audit(verdict.Hollow, own+" --passWithNoTests typo").blames(verdict.Undiscovered, "typo", nodeSilenced)
		p.audit(verdict.Hollow, "-- npm --version").blames(verdict.Undiscovered, "not started", nodeSilenced)
	})
}
