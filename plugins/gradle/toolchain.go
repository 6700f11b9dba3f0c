package gradle

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
	"repro/profiles"
)

const wrapperProperties = "gradle/wrapper/gradle-wrapper.properties"

// The driver's own Toolchain.Settings.
const (
	userHomeSetting = "GRADLE_USER_HOME"
	jdksSetting     = "jdks"
)

var (
	wrapperVersion = lazy.MustCompile(`(?m)^\s*distributionUrl\b.*/\D*(\d[^/]*?)(?:-bin|-all)?\.zip`)
	libraryVersion = lazy.MustCompile(`gradle-launcher-(\d.*)\.jar$`)
)

// probe reads Gradle's version from files, since asking it takes a second of every command.
func (s stage) probe() plugins.Step {
	if s.Last == nil {
		return plugins.Step{Run: jvm.ProbeJDK(s.Layout.Root)}
	}
	jdk, fault := jvm.ReadJDK(*s.Last)
	if fault != "" {
		return plugins.Step{Fault: fault}
	}
	toolchain := jdk.Toolchain()
	var version string
	if s.Wrapper != "" {
		text, _ := os.ReadFile(filepath.Join(s.Source, path.Dir(s.Wrapper), wrapperProperties))
		version = group(wrapperVersion(), string(text))
		toolchain.Images = images("eclipse-temurin:%[2]d-jdk", version, jdk.Major)
	} else {
		program, err := exec.LookPath("gradle")
		if err == nil {
			program, err = filepath.EvalSymlinks(program)
		}
		if err != nil {
			return plugins.Step{Fault: "the build has no Gradle wrapper, and gradle is not on PATH\n" +
				"Install Gradle, or commit gradlew and both files of gradle/wrapper"}
		}
		home := path.Dir(path.Dir(program))
		for _, lib := range []string{"lib", "libexec/lib"} { // the second is Homebrew's
			jars, _ := filepath.Glob(path.Join(plugins.Literal(home), lib, "gradle-launcher-*.jar"))
			version = cmp.Or(version, group(libraryVersion(), strings.Join(jars, "\n")))
		}
		if version != "" { // else it is a shim, and its folder holds anything
			toolchain.Dirs, toolchain.Bin = append(toolchain.Dirs, home), append(toolchain.Bin, path.Dir(program))
		}
		toolchain.Images = images("gradle:%[1]sjdk%[2]d", strings.TrimPrefix(version+"-", "-"), jdk.Major)
	}
	toolchain.Version = strings.TrimSpace("Gradle "+version) + " on " + toolchain.Version

	home, _ := os.UserHomeDir()
	userHome, _ := filepath.Abs(cmp.Or(os.Getenv("GRADLE_USER_HOME"), path.Join(home, ".gradle")))
	jdks := otherJDKs(home, userHome)
	toolchain.Dirs = append(toolchain.Dirs, jdks...)
	toolchain.Settings[userHomeSetting], toolchain.Settings[jdksSetting] = userHome, strings.Join(jdks, ",")
	s.Toolchain = toolchain
	for _, file := range s.usersInitScripts() { // they can redirect downloads, so a change needs another fetch
		text, _ := os.ReadFile(file)
		toolchain.Settings[file] = string(text)
	}
	return plugins.Step{Toolchain: toolchain}
}

func group(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// images names the official images. A wrapper brings Gradle along, so that a JDK's will do.
func images(format, version string, java int) map[string][]string {
	name, older, newer := fmt.Sprintf(format, version, java), "-jammy", "-noble"
	if java >= 25 {
		older, newer = "-noble", "-resolute"
	}
	return map[string][]string{
		profiles.LibcDefault: {name}, profiles.LibcMusl: {name + "-alpine"},
		profiles.LibcOldGlibc: {name + older}, profiles.LibcNewGlibc: {name + newer},
	}
}

// otherJDKs lists those in the user's folders that a build may ask for as its toolchain.
func otherJDKs(home, userHome string) (homes []string) {
	for _, dir := range []string{userHome + "/jdks", home + "/.sdkman/candidates/java", home + "/.asdf/installs/java", home + "/.jdks"} {
		compilers, _ := filepath.Glob(plugins.Literal(dir) + "/*/bin/javac")
		for _, javac := range compilers {
			if info, err := os.Lstat(path.Dir(path.Dir(javac))); err == nil && info.IsDir() {
				homes = append(homes, path.Dir(path.Dir(javac)))
			}
		}
	}
	return homes
}
