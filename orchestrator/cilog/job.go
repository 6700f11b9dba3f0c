package cilog

import (
	"bytes"
	"slices"

	"repro/lazy"
)

// A job tells the lines of one job's CI system from the output of its steps.
type job struct {
	*scanner
	excerpts excerpts
	facts    facts
	trouble  trouble
	packages packages

	title    string // of the group that the last line opened, if that may be a step's header
	inHeader bool
	echo     string // how the next line starts if it repeats the script
	scripted bool   // Jenkins has begun a script
	clockGap int    // the spaces after a bare time of day
}

// take reads one line that has lost its frame. It overwrites raw.
func (j *job) take(raw []byte) {
	start := bytes.TrimPrefix(raw, []byte("\x1b[0K"))
	gitlabEcho, githubEcho := has(start, "\x1b[32;1m$ "), has(start, "\x1b[36;1m")
	text, ok := j.afterSections(uncoloured(raw))
	if !ok {
		return
	}
	text = j.unstamped(lastDrawn(text))
	echo := j.echo
	switch j.echo = ""; {
	case j.isHeader(text, githubEcho):
	case gitlabEcho || echo == "$ " && has(text, echo):
		j.nextStep()
	case echo != "" && has(text, echo):
	case has(text, "##["):
		j.marked(text)
	case has(text, `{"`) && j.packages.take(j, text):
	default:
		text = shortened(text, maxLine)
		if hits := j.observe(text, plain); !j.isOwn(text) {
			j.excerpts.add(text, hits)
		}
	}
}

// observe learns what a line says of the job.
func (j *job) observe(text []byte, m mark) []hit {
	hits := j.find(text)
	j.facts.observe(text, hits)
	j.trouble.observe(text, hits, m, j.facts.System)
	return hits
}

// unstamped removes every leading time, even the tool's own: in some wrappings nothing tells that from the CI system's.
func (j *job) unstamped(text []byte) []byte {
	for n := stampLength(text); n > 0; n = stampLength(text) {
		gap := 1
		if n == len(clockShape) {
			if len(text) > n+1 && text[n+1] != ' ' {
				j.clockGap = 1
			}
			gap = j.clockGap
		}
		text = text[min(n+gap, len(text)):]
	}
	return text
}

// isHeader follows GitHub's echo of a step's script. Output may open a group named "Run tests" too, so the second line decides.
func (j *job) isHeader(text []byte, coloured bool) bool {
	if j.title != "" {
		first := string(bytes.TrimSpace(text))
		j.inHeader = coloured || has(text, "shell: ") || slices.Contains([]string{j.title, "with:", "env:", "##[endgroup]"}, first)
		if j.title = ""; j.inHeader {
			j.nextStep()
		}
	}
	j.inHeader = j.inHeader && !has(text, "##[")
	return j.inHeader
}

// marked reads a line that starts with one of GitHub's markers.
func (j *job) marked(line []byte) {
	j.facts.system(github)
	marker, text, _ := bytes.Cut(line[len("##["):], []byte("]"))
	if has(text, `{"`) && j.packages.take(j, text) { // a problem matcher saw a file's name in an event
		return
	}
	text = shortened(j.unstamped(text), maxLine)
	switch string(marker) {
	case "group":
		if title, ok := bytes.CutPrefix(text, []byte("Run ")); ok {
			j.title = string(bytes.TrimSpace(title))
		}
	case "command":
		j.observe(text, warning)
	case "warning", "notice":
		j.excerpts.add(text, j.observe(text, warning))
	case "error":
		if hits := j.observe(text, failure); has(text, "Process completed with exit code") {
			j.failStep()
		} else {
			j.excerpts.add(text, hits)
		}
	}
}

var (
	section        = lazy.MustCompile(`section_(start|end):\d+:([\w.-]+)(?:\[[^\]]*\])?\r?`)
	runnerSections = lazy.MustCompile(`^(?:(?:step|build|after|prepare)_script|get_sources|cleanup_file_variables|(?:archive_cache|upload_artifacts)\w*)$`)
	freestyleShell = lazy.MustCompile(`^\[[^\]]+\] \$ (?:\S*sh|cmd) `)
)

// afterSections follows GitLab's sections, and returns the output that comes after their markers, if any does.
func (j *job) afterSections(text []byte) ([]byte, bool) {
	if !has(text, "section_") && (bytes.IndexByte(text, '\r') < 0 || !bytes.Contains(text, []byte("section_"))) {
		return text, true
	}
	end, titled := 0, false
	for _, m := range section().FindAllSubmatchIndex(text, -1) {
		if end == 0 && len(lastDrawn(text[:m[0]])) > 0 { // output that lacked its newline
			j.take(text[:m[0]])
		}
		j.facts.system(gitlab)
		end, titled = m[1], string(text[m[2]:m[3]]) == "start"
		name := string(text[m[4]:m[5]])
		if runnerSections().MatchString(name) {
			j.divide()
		}
		if script := name == "step_script" || name == "build_script"; script && titled {
			j.nextStep()
			j.echo = "$ "
		} else if script {
			j.trouble.conclude()
		}
	}
	return text[end:], end == 0 || !titled && len(lastDrawn(text[end:])) > 0
}

// isOwn acts on a line of the CI system's that has no marker, and reports whether it was one.
func (j *job) isOwn(text []byte) bool {
	if has(text, "[Pipeline] ") {
		j.facts.system(jenkins)
	} else if has(text, gitlabVerdict) {
		j.facts.system(gitlab)
		j.failStep()
		return true
	}
	switch j.facts.System {
	case github:
		return j.isGitHubs(text)
	case jenkins:
		return j.isJenkins(text)
	case gitlab:
		if string(text) == "Job succeeded" {
			j.succeed()
			return true
		}
	}
	return false
}

func (j *job) isGitHubs(text []byte) bool {
	switch {
	case has(text, "[command]"):
	case string(text) == "Post job cleanup.":
		j.nextStep()
	case string(text) == "Cleaning up orphan processes":
		j.nextStep()
		j.end()
	default:
		return false
	}
	return true
}

func (j *job) isJenkins(text []byte) bool {
	switch {
	case string(text) == "[Pipeline] sh" || has(text, "[Pipeline] sh ") || has(text, "[") && bytes.Contains(text, []byte("] $ ")) && freestyleShell().Match(text):
		// Only the first divides, since a parallel branch may begin a script amid the output of another.
		if !j.scripted {
			j.nextStep()
		}
		j.scripted, j.echo = true, "+ "
	case string(text) == "[Pipeline] End of Pipeline":
		j.divide()
	case has(text, "[Pipeline] "):
	case string(text) == "Finished: SUCCESS":
		j.succeed()
	case string(text) == "Finished: FAILURE" || string(text) == "Finished: ABORTED" || string(text) == "Finished: UNSTABLE",
		has(text, "ERROR: script returned exit code "), has(text, "Build step '") && bytes.HasSuffix(text, []byte("as failure")):
		j.failStep()
	default:
		return false
	}
	return true
}

func (j *job) divide() {
	j.packages.flush(j)
	j.excerpts.divide()
}

func (j *job) nextStep() {
	j.divide()
	j.trouble.nextStep()
}

func (j *job) failStep() {
	j.divide()
	j.trouble.fail()
}

func (j *job) succeed() {
	j.divide()
	j.trouble = trouble{}
}

// end may be called more than once.
func (j *job) end() {
	j.divide()
	j.trouble.end()
	if j.excerpts.forget(); !j.trouble.failed {
		j.excerpts.yield()
	}
}
