package jvm

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

// A JDK is a Java installation.
type JDK struct {
	Home    string
	Version string // such as 17.0.15
	Major   int
}

// ProbeJDK is the command whose result ReadJDK takes. Like the build tools, it prefers JAVA_HOME to PATH.
func ProbeJDK(dir string) *plugins.Command {
	return &plugins.Command{Argv: []string{"sh", "-c", `exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XshowSettings:properties -version`}, Dir: dir}
}

var leadingNumber = lazy.MustCompile(`^\d+`)

// ReadJDK returns the JDK that ProbeJDK found, or a Step.Fault.
func ReadJDK(r plugins.Result) (jdk JDK, fault string) {
	property := func(name string) string {
		_, rest, _ := strings.Cut(string(r.Log), " "+name+" = ")
		value, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(value)
	}
	jdk = JDK{Home: strings.TrimSuffix(property("java.home"), "/jre"), Version: property("java.version")}
	jdk.Major, _ = strconv.Atoi(leadingNumber().FindString(strings.TrimPrefix(jdk.Version, "1.")))
	if r.Failed() || jdk.Major < 8 {
		return jdk, fmt.Sprintf("found no usable Java: %s%s\nInstall JDK 8 or later, and set JAVA_HOME or put it on PATH", r.StartErr, r.Ending(string(r.Log)))
	}
	return jdk, ""
}

const homeSetting = "JAVA_HOME"

// Toolchain describes the JDK. A driver adds its own tool's version, folders, images and settings.
func (j JDK) Toolchain() plugins.Toolchain {
	return plugins.Toolchain{
		Version: "Java " + j.Version, Dirs: []string{j.Home}, Bin: []string{path.Join(j.Home, "bin")},
		Settings: map[string]string{homeSetting: j.Home},
	}
}

// JavaEnv makes a stage's command use the probed JDK. An image has its own.
func JavaEnv(turn plugins.Turn) []string {
	if turn.InImage {
		return nil
	}
	return []string{"JAVA_HOME=" + turn.Toolchain.Settings[homeSetting]}
}

// Brief suits a build tool's JVM, which lives for too few seconds to repay an optimising compiler.
// Frames are larger without that, and javac would overflow the usual stack on a long chain of calls.
const Brief = "-XX:TieredStopAtLevel=1 -Xss8m"
