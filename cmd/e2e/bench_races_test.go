package e2e

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"repro/orchestrator/verdict"
)

const raceWindow = 30 * time.Second

var stressCounts = regexp.MustCompile(`(\d+) runs so far, (\d+) failures`)

// watch runs a command, and returns how long it took to print a line with the given text, or 0.
func watch(b *testing.B, cmd *exec.Cmd, sign string, each func(line string)) (first time.Duration) {
	out, err := cmd.StderrPipe()
	must(b, err)
	if cmd.Stdout == nil {
		cmd.Stdout = cmd.Stderr
	}
	began := time.Now()
	must(b, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if each(lines.Text()); first == 0 && strings.Contains(lines.Text(), sign) {
			first = time.Since(began)
		}
	}
	_ = cmd.Wait() // both end badly when they find a failure
	return first
}

// timedUntil runs a command, and also returns how long it took to say a text.
func (p *project) timedUntil(b *testing.B, sign string, args ...string) (outcome, time.Duration) {
	var stdout strings.Builder
	cmd := p.command(append(args, "--format", "json")...)
	cmd.Stdout = &stdout
	first := watch(b, cmd, sign, func(string) {})
	return outcome{t: b, stdout: stdout.String()}.decoded(), first
}

// timedHunt also returns the time to the first failure.
func (p *project) timedHunt(b *testing.B, args ...string) (outcome, time.Duration) {
	return p.timedUntil(b, "looking for the cause", append([]string{"hunt"}, args...)...)
}

// stress runs a race's built test for the window. Its time limit lets it see a deadlock as soon as the test's own would.
func (p *project) stress(b *testing.B, race string) (runs, failures int, first time.Duration) {
	dir := b.TempDir()
	p.shell("go test -c -o " + dir + "/test ./" + race)
	ctx, cancel := context.WithTimeout(b.Context(), raceWindow+time.Second/5)
	defer cancel()
	cmd := exec.CommandContext(ctx, "stress", "-timeout", "3s", "-o", dir+"/failure-", dir+"/test")
	first = watch(b, cmd, "ERROR: ", func(line string) {
		if m := stressCounts.FindStringSubmatch(line); m != nil {
			runs, _ = strconv.Atoi(m[1])
			failures, _ = strconv.Atoi(m[2])
		}
	})
	return runs, failures, first
}

// BenchmarkRacesAgainstStress gives each race of the corpus to stress and to hunt for 30 s, and then replays its recipe.
func BenchmarkRacesAgainstStress(b *testing.B) {
	p := newProject(b, "sandbox", "projects/races")
	p.repro("run", "./lostupdate", "--delay", "idle", "--count", "1") // to compile the standard library
	var logRatios float64
	var missed, foundOfMissed, pointed int
	races := corpus(b)
	for _, race := range races {
		runs, failures, peerFirst := p.stress(b, race)
		file := filepath.Join(b.TempDir(), "recipe.yaml")
		hunted, first := p.timedHunt(b, "./"+race, "TestRace", "--budget", raceWindow.String(), "--out", file)
		if peerFirst == 0 {
			missed++
		}
		if len(hunted.Findings) == 0 {
			if b.Logf("%s: not found", race); peerFirst > 0 {
				b.Errorf("%s: stress finds it and hunt does not", race)
			}
			continue
		} else if peerFirst == 0 {
			foundOfMissed++
		}
		f := hunted.Findings[0]
		if p.inWindow(f) && 10*f.Failed >= 9*f.Attempts {
			pointed++
		}
		replayed := p.repro("replay", file, "--format", "json", "--count", "300").decoded()
		ratio := float64(max(1, replayed.Arms[0].Failed)) / (replayed.ElapsedMS / 1000) / (float64(max(1, failures)) / raceWindow.Seconds())
		logRatios += math.Log(ratio)
		// Unlike b.Log, this is not cut after ten lines.
		fmt.Printf("%-15s stress %d/%d, first %.1fs; hunt first %.1fs, done %.1fs, recipe %d/%d, in window %v; replay %d/300 in %.1fs, %.0fx\n",
			race, failures, runs, peerFirst.Seconds(), first.Seconds(), hunted.ElapsedMS/1000, f.Failed, f.Attempts, p.inWindow(f), replayed.Arms[0].Failed, replayed.ElapsedMS/1000, ratio)
	}
	mean := math.Exp(logRatios / float64(len(races)))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(mean, "x")
	b.ReportMetric(float64(missed), "missed-by-stress")
	b.ReportMetric(float64(foundOfMissed), "of-those-found")
	b.ReportMetric(float64(pointed), "at-90%-in-window")
	if mean < 10 || missed < 5 || 5*foundOfMissed < 4*missed || pointed < 13 {
		b.Errorf("%.0fx; stress misses %d, of which hunt finds %d; %d recipes point at the window at 90%%", mean, missed, foundOfMissed, pointed)
	}
}

// BenchmarkStalls hunts races in other languages with stalls and starvation alone.
func BenchmarkStalls(b *testing.B) {
	for folder, tests := range stallRaces {
		b.Run(folder, func(b *testing.B) {
			p := newProjectIn(b, "sandbox", "projects/"+folder, "")
			ownRepository(p)
			b.ReportMetric(0, "ns/op")
			for _, test := range tests {
				plain := p.repro("run", test, "--format", "json", "--profile", "clean", "--count", "60", "--host-count", "0").decoded().Arms[0]
				o := p.repro("hunt", test, "--format", "json", "--delay", "off", "--repeat", "1", "--budget", "150s", "--host-count", "0").decoded()
				f := append(o.Findings, verdict.Finding{Attempts: 1})[0]
				fmt.Printf("%s: plain %d/%d; recipe %d/%d in %.0fs: %v\n", test, plain.Failed, plain.Attempts, f.Failed, f.Attempts, o.ElapsedMS/1000, f.Causes)
				if 20*plain.Failed > plain.Attempts || 10*f.Failed < 7*f.Attempts {
					b.Errorf("%s: the goal is from at most 5%% to at least 70%%", test)
				}
			}
		})
	}
}

var stallRaces = map[string][]string{
	"jvm-races":    {raceTest("earlyfuture"), raceTest("inflight")},
	"stall-node":   {"src/settings.test.js > loads in the background", "src/accounts.test.js > lists accounts in the order of their creation"},
	"stall-python": {"tests/test_journal.py::test_saved_entries_can_be_read", "tests/test_tickets.py::test_the_last_seat_is_sold_once"},
}
