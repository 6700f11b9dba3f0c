// Package cilog reads the log of a CI job, or a report, as outside input.
package cilog

import "repro/plugins"

// A Log is what was worth keeping of one.
type Log struct {
	// Excerpts holds, for each list of signs that was asked for, the stretches around them.
	Excerpts [][]string
	Reported []plugins.Reported
	Facts
}

// Facts are what a log says of the job itself. Each is zero where it does not.
type Facts struct {
	System string `json:"system,omitempty"` // GitHub Actions, GitLab or Jenkins
	Commit string `json:"commit,omitempty"`
	// Toolchains holds a version by the name of its program: go, java, node, python or rustc.
	Toolchains map[string]string `json:"toolchains,omitempty"`
	// Runner names the machine. CPUs and Memory are those that its name, or the log, implies.
	Runner string `json:"runner,omitempty"`
	CPUs   int    `json:"cpus,omitempty"`
	Memory int64  `json:"memory,omitempty"`
	// Trouble is the line that most clearly blames the infrastructure, and Why its kind, such as "runner lost".
	Trouble string `json:"trouble,omitempty"`
	Why     string `json:"why,omitempty"`
	// Cut is set if there were more excerpts than fit.
	Cut bool `json:"cut,omitempty"`
}
