// Package jvm is what the Maven and Gradle drivers share: everything about
// running tests on a JVM that is not particular to one build tool.
//
//	Detect   Find says which source files the targets mean; NewFilter makes Project.Filter and Project.Tests
//	Probe    ProbeJDK and ReadJDK
//	Build    the tool describes each Fork, and a Preparation compiles the launcher for them and places pause sites
//	Launch   Launch
//	Parse    Parse
//
// A test is named "pkg.Class#method", and a nested class "pkg.Outer$Inner". The
// cases of a parameterised or dynamic test lie below it, as "pkg.Class#method[2]".
package jvm

import (
	"encoding/json"
	"path"

	"repro/lazy"
	"repro/profiles"
)

// Factors is for plugins.Info.
var Factors = []string{"scope", "order", "repeat", profiles.Delay}

// A Framework is what finds and runs the tests of a class.
type Framework string

// The frameworks. Platform is JUnit 5 and 6, with whichever engines the class path has.
const (
	JUnit4   Framework = "junit4"
	Platform Framework = "platform"
	TestNG   Framework = "testng"
)

// A Fork is one JVM as the build tool would start it for tests. Paths are
// absolute, as the build saw them, unless a field says otherwise.
type Fork struct {
	Unit string // differs from every other fork's, and from every class name
	Home string // the folder of its module, relative to the repository

	Java string   // the java program of a JDK
	Dir  string   // the working folder
	Args []string // for the JVM: -ea, -Xmx, -D and agents, without the class path
	// Properties are set once the JVM has started, as Surefire does. Others belong in Args.
	Properties map[string]string
	Env        []string // NAME=value, added to the worker's
	ClassPath  []string // for Platform, it must hold junit-platform-launcher, which the tool's script adds
	TestDirs   []string // the folders of compiled test classes

	// Include and Exclude are Ant patterns of class files, such as "**/*Test.class", or
	// "%regex[…]". No Include means all.
	Include, Exclude []string
	// IncludeTests and ExcludeTests are Java regular expressions that match all of "pkg.Class#method".
	IncludeTests, ExcludeTests []string
	// RunsNamed lets a class that the user named run here, although no fork's patterns include it.
	RunsNamed bool
	// PerClass gives each class a JVM of its own.
	PerClass bool

	Framework Framework
	// IncludeTags and ExcludeTags are Platform tag expressions, JUnit 4 category classes or TestNG groups.
	IncludeTags, ExcludeTags       []string
	IncludeEngines, ExcludeEngines []string
	// Parameters configure the Platform, as junit-platform.properties does.
	Parameters map[string]string

	// Delegated, if set, is the driver's own account of how the build tool runs
	// these tests. Such a fork needs only Unit, Home, TestDirs and its patterns.
	Delegated json.RawMessage `json:",omitempty"`

	// Prepared is filled in by a Preparation.
	Prepared Prepared
}

// JarVersion returns the version of an artifact on a class path, or "".
func JarVersion(classPath []string, artifact string) string {
	for _, entry := range classPath {
		if m := versionedJar().FindStringSubmatch(path.Base(entry)); m != nil && m[1] == artifact {
			return m[2]
		}
	}
	return ""
}

var versionedJar = lazy.MustCompile(`^(.+?)-(\d.*)\.jar$`)
