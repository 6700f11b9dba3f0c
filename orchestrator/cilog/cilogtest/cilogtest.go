// Package cilogtest wraps a tool's output as CI systems do, for tests.
package cilogtest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	bom     = "\ufeff"
	stamp   = "2026-03-01T10:11:12.1234567Z "
	note    = "\x1b[8mha:////4NjVLCbeWwtIQrPhUg0=\x1b[0m"
	command = "make test"
	// script would give a sighting if it were taken for output.
	script = `echo "--- FAIL: TestInScript (0.00s)"`
)

// Wrappings returns the logs of a job that checks out commit, prints output and fails, by a name for each form.
// Those whose names start with "plain" have the output alone. GitLab's have the commit's first eight digits.
func Wrappings(output, commit string) map[string][]byte {
	lines := split(output)
	steps, other := githubSteps(lines, commit, true), githubSteps([]string{"no issues"}, strings.Repeat("0", 40), false)
	job, passed := strings.Join(steps, ""), strings.Join(other, "")
	var stepFiles []string
	for i, step := range slices.Backward(steps) { // 8 to 11 sort otherwise as text
		stepFiles = append(stepFiles, fmt.Sprintf("test/%d_Step.txt", i+8), bom+step)
	}
	return map[string][]byte{
		"plain":              []byte(output),
		"plain-crlf":         []byte(bom + crlf(output)),
		"plain-utf16":        utf16(crlf(output)),
		"plain-colour":       []byte(join(lines, "\x1b[1;31m", "\x1b[0m")),
		"plain-progress":     []byte(join(lines, "\r\x1b[K", "")),
		"github":             []byte(bom + job),
		"github-crlf-boms":   []byte(crlf(prefixed(job, bom))),
		"github-errors":      []byte(strings.Join(githubSteps(split(prefixed(output, "##[error]")), commit, true), "")),
		"gh":                 []byte(prefixed(bom+passed, "lint\tUNKNOWN STEP\t") + prefixed(bom+job, "test (1.26)\tUNKNOWN STEP\t")),
		"gh-interleaved":     []byte(interleaved(prefixed(passed, "lint\tRun\t"), prefixed(job, "test\tRun\t"))),
		"gh-utf16":           utf16(crlf(prefixed(bom+job, "test\tRun\t"))),
		"zip":                Zip(append(stepFiles, "0_lint.txt", bom+passed, "-1_test.txt", bom+job)...),
		"zip-steps":          Zip(append(stepFiles, "lint/1_Step.txt", passed)...),
		"gitlab":             []byte(gitlab(lines, commit, false)),
		"gitlab-timestamps":  []byte(gitlab(lines, commit, true)),
		"gitlab-crlf":        []byte(crlf(gitlab(lines, commit, true))),
		"jenkins":            []byte(jenkins(lines, commit, "")),
		"jenkins-timestamps": []byte(jenkins(lines, commit, "[2026-03-01T10:11:12.123Z] ")),
	}
}

// Zip packs files, given as a name and then its content.
func Zip(files ...string) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 { // a write to memory cannot fail
		f, _ := w.Create(files[i])
		_, _ = f.Write([]byte(files[i+1]))
	}
	_ = w.Close()
	return packed.Bytes()
}

func githubSteps(lines []string, commit string, failed bool) []string {
	step := func(lines ...string) string { return join(lines, stamp, "") }
	run := step("##[group]Run "+command, "\x1b[36;1m"+command+"\x1b[0m", "\x1b[36;1m"+script+"\x1b[0m", "shell: /usr/bin/bash -e {0}", "##[endgroup]") + step(lines...)
	if failed {
		run += step("##[error]Process completed with exit code 1.")
	}
	return []string{
		step("Current runner version: '2.333.1'", "##[group]Runner Image Provisioner", "Commit: "+strings.Repeat("1", 40), "##[endgroup]",
			"##[group]Runner Image", "Image: ubuntu-24.04", "##[endgroup]", "Download action repository 'actions/checkout@v6' (SHA:"+strings.Repeat("2", 40)+")"),
		step("##[group]Run actions/checkout@v6", "with:", "  fetch-depth: 1", "##[endgroup]",
			fmt.Sprintf("HEAD is now at %.7s Send frames", commit), "[command]/usr/bin/git log -1 --format=%H", commit),
		run,
		step("Post job cleanup.", "[command]/usr/bin/git version", "git version 2.53.0", "Cleaning up orphan processes"),
	}
}

func gitlab(lines []string, commit string, timestamps bool) string {
	var log strings.Builder
	// write puts down one line, which came in pieces.
	write := func(stream string, pieces ...string) {
		if !timestamps {
			log.WriteString(strings.Join(pieces, "") + "\n")
			return
		}
		flag := " "
		for _, piece := range pieces {
			log.WriteString("2026-03-01T10:11:12.123456Z " + stream + flag + piece + "\n")
			flag = "+"
		}
	}
	section := func(edge, name string) string { return "section_" + edge + ":1772359872:" + name + "\r\x1b[0K" }
	write("00O", "\x1b[0KRunning with gitlab-runner 18.9.0 (07e534ba)\x1b[0;m")
	write("00O", "\x1b[0K  on blue-3.saas-linux-small-amd64.runners-manager.gitlab.com/default zxwgkjAP, system ID: s_d5d3abbdfd0a\x1b[0;m")
	write("00O", section("start", "get_sources"), "\x1b[0K\x1b[36;1mGetting source from Git repository\x1b[0;m")
	write("01O", fmt.Sprintf("\x1b[32;1mChecking out %.8s as detached HEAD (ref is main)...\x1b[0;m", commit))
	write("00O", section("end", "get_sources"), section("start", "step_script"), "\x1b[0K\x1b[36;1mExecuting \"step_script\" stage of the job script\x1b[0;m")
	write("01O", "\x1b[32;1m$ "+script+"\x1b[0;m")
	for i, line := range lines {
		if i%3 == 1 {
			write("01E", line[:len(line)/2], line[len(line)/2:])
		} else {
			write("01O", line)
		}
	}
	write("00O", section("end", "step_script"), section("start", "cleanup_file_variables"), "\x1b[0K\x1b[36;1mCleaning up project directory\x1b[0;m")
	write("00O", section("end", "cleanup_file_variables"), "\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m")
	return log.String()
}

func jenkins(lines []string, commit, stamp string) string {
	pipeline := func(steps ...string) string { return join(steps, note+"[Pipeline] ", "") }
	half := len(lines) / 2
	return "Started by user " + note + "Ada\n" + pipeline("Start of Pipeline", "node") + "Running on " + note + "agent-1 in /var/jenkins/workspace/bus\n" +
		pipeline("{", "checkout") + stamp + "Checking out Revision " + commit + " (refs/remotes/origin/main)\n" +
		pipeline("sh") + stamp + "+ " + script + "\n" + join(lines[:half], stamp, "") + pipeline("// stage") + join(lines[half:], stamp, "") +
		pipeline("}", "// node", "End of Pipeline") + "ERROR: script returned exit code 1\nFinished: FAILURE\n"
}

func join(lines []string, before, after string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(before + line + after + "\n")
	}
	return text.String()
}

func split(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func prefixed(text, prefix string) string { return join(split(text), prefix, "") }

func interleaved(a, b string) string {
	var text strings.Builder
	for a != "" || b != "" {
		line, rest, found := strings.Cut(a, "\n")
		if found {
			text.WriteString(line + "\n")
		}
		a, b = b, rest
	}
	return text.String()
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16(text string) []byte {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text)) // it replaces what it cannot encode
	return encoded
}
