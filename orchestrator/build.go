package orchestrator

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"repro/plugins"
	"repro/profiles"
	"repro/workers"
)

// A build is a project compiled in one image.
type build struct {
	snapshot workers.Snapshot
	plugins.Built
}

func digest(parts ...any) string { return fmt.Sprintf("%.16x", sha256.Sum256(plugins.Pack(parts))) }

// onHost runs a stage on the host, outside any snapshot.
func (s *session) onHost(ctx context.Context, p *project, turn plugins.Turn) (plugins.Step, error) {
	agent, err := s.Host.Start(ctx, workers.Snapshot{}, workers.Limits{})
	if err != nil {
		return plugins.Step{}, err
	}
	defer agent.Close()
	return s.stage(ctx, p, agent, turn)
}

func (s *session) probe(ctx context.Context, p *project) error {
	out, err := os.MkdirTemp(s.Scratch, "probe")
	if err != nil {
		return err
	}
	step, err := s.onHost(ctx, p, plugins.Turn{Stage: plugins.Probe, Layout: plugins.Layout{Root: s.readable, Out: out}})
	p.toolchain = step.Toolchain
	return err
}

// buildFor returns the project's build for a profile, from the cache if nothing it depends on has changed.
func (s *session) buildFor(ctx context.Context, p *project, image workers.Image, profile profiles.Profile) (*build, error) {
	source := s.source
	source.HostNet = len(s.Setup) > 0 && profile.Network == profiles.NetworkHost
	kind := digest(
		s.Version, s.backend.Info().Name, p.version, p.info, p.Dir, p.Selection, p.toolchain.Version, image.ID, source.Key, source.Name, source.HostNet,
		s.ScriptDir, s.Setup, s.BuildArgs, s.passedEnv(), profile.Race, profile.Delay != "",
	)
	key := digest(kind, source.Digest)
	if b := p.builds[key]; b != nil {
		return b, nil
	}
	snapshot, ok := s.backend.Find(ctx, key, source)
	if !ok {
		var err error
		c := &compilation{session: s, project: p, image: image, source: source, profile: profile, kind: kind, key: key}
		if snapshot, err = persist(s.pool, func() (workers.Snapshot, error) { return c.compile(ctx) }); err != nil {
			return nil, err
		}
	}
	b := &build{snapshot: snapshot}
	if err := json.Unmarshal(s.swapPassed(snapshot.Meta, false), &b.Built); err != nil {
		return nil, err
	}
	if len(b.Failures) > 0 && slices.Contains(image.Lacks, workers.CompilerName) {
		return nil, fmt.Errorf("%s does not build, and %s lacks a C compiler that could not be added\n%s",
			b.Failures[0].Unit, image.Name, b.Failures[0].Message)
	}
	p.builds[key] = b
	return b, nil
}

// buildOnHost builds in the real tree.
func (s *session) buildOnHost(ctx context.Context, p *project) (*build, error) {
	s.Progress.Status("building " + p.label() + " on the host")
	snapshot, err := s.Host.Build(ctx, workers.Image{}, s.source, func(ctx context.Context, agent *workers.Agent, layout workers.Layout) (string, []byte, error) {
		step, err := s.stage(ctx, p, agent, plugins.Turn{Stage: plugins.Build, Layout: plugins.Layout(layout)})
		return "", s.keepable(step.Built), err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("on the host: %w", err), context.Cause(ctx))
	}
	b := &build{snapshot: snapshot}
	return b, json.Unmarshal(snapshot.Meta, &b.Built)
}

// keepable encodes a build's outcome, without the secrets that a compiler may have quoted.
func (s *session) keepable(built plugins.Built) []byte {
	for i := range built.Failures {
		built.Failures[i].Message = s.masker.Mask(built.Failures[i].Message)
	}
	return plugins.Pack(built)
}

// swapPassed hides, or puts back, the values of pass_env that a build copied into
// its launch template, which backends store. The snapshot's key covers those values.
func (s *session) swapPassed(meta []byte, hide bool) []byte {
	const shortest = 8 // shorter ones would match JSON's own words and numbers
	var pairs []string
	for _, pair := range s.passedEnv() {
		if name, value, _ := strings.Cut(pair, "="); len(value) >= shortest {
			quoted := plugins.Pack(value)
			swap := []string{string(quoted[1 : len(quoted)-1]), "{{" + name + "}}"}
			if !hide {
				slices.Reverse(swap)
			}
			pairs = append(pairs, swap...)
		}
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(meta)))
}

// passedEnv returns the only host variables that reach a worker.
func (s *session) passedEnv() []string { return workers.HostVariables(s.PassEnv) }

func (p *project) label() string {
	if p.Dir == "." {
		return "the " + p.info.Name + " project"
	}
	return p.Dir
}
