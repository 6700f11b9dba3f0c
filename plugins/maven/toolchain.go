package maven

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
	"repro/profiles"
)

const (
	homeSetting    = "MAVEN_HOME"
	versionSetting = "MAVEN_VERSION"
)

var banner = lazy.MustCompile(`(?s)Apache Maven (\d[\w.-]*).*Maven home: ([^\r\n]+)`)

// probe finds the JDK, and then the Maven that the wrapper or PATH gives.
func probe(turn plugins.Turn, sel selection) (plugins.Step, error) {
	dir := path.Join(turn.Layout.Root, turn.Project.Dir)
	if turn.Last == nil {
		return plugins.Step{Run: jvm.ProbeJDK(dir)}, nil
	}
	jdk, err := plugins.Unpack[jvm.JDK](turn.State)
	if err != nil {
		return plugins.Step{}, err
	}
	if jdk.Home == "" {
		jdk, fault := jvm.ReadJDK(*turn.Last)
		argv := []string{"mvn", "-B", "-v"}
		if sel.Wrapper {
			argv = []string{"sh", "./mvnw", "-B", "-v"}
		} else if version, home := installed(); version != "" {
			return plugins.Step{Toolchain: toolchain(jdk, version, home), Fault: fault}, nil
		}
		return plugins.Step{Run: &plugins.Command{Argv: argv, Dir: dir}, State: plugins.Pack(jdk), Fault: fault}, nil
	}
	m := banner().FindStringSubmatch(string(turn.Last.Stdout))
	if m == nil {
		return plugins.Step{Fault: fmt.Sprintf("Maven does not start: %s%s\nPut Maven 3.6 or later on PATH or, if the project has a wrapper, check `./mvnw -v`",
			turn.Last.StartErr, strings.TrimSpace(string(turn.Last.Log)))}, nil
	}
	return plugins.Step{Toolchain: toolchain(jdk, m[1], m[2])}, nil
}

var coreVersion = lazy.MustCompile(`(?m)^version=(\d\S*)`)

// installed reads the version of the Maven on PATH from its files, which spares the start of a JVM. A shim has none.
func installed() (version, home string) {
	program, _ := exec.LookPath("mvn")
	program, _ = filepath.EvalSymlinks(program)
	home = path.Dir(path.Dir(program))
	jars, _ := filepath.Glob(plugins.Literal(home) + "/lib/maven-core-*.jar")
	if len(jars) != 1 || !path.IsAbs(home) {
		return "", ""
	}
	jar, err := zip.OpenReader(jars[0])
	if err != nil {
		return "", ""
	}
	defer func() { _ = jar.Close() }()
	text, _ := fs.ReadFile(jar, "org/apache/maven/messages/build.properties")
	if m := coreVersion().FindSubmatch(text); m != nil {
		version = string(m[1])
	}
	return version, home
}

func toolchain(jdk jvm.JDK, version, home string) plugins.Toolchain {
	t := jdk.Toolchain()
	t.Version, t.Images = "Maven "+version+", "+t.Version, images(version, jdk.Major)
	t.Dirs, t.Bin = append(t.Dirs, home), append(t.Bin, path.Join(home, "bin"))
	t.Settings[homeSetting], t.Settings[versionSetting] = home, version
	return t
}

// images names the official images. Not every release of Maven was published with every JDK.
func images(release string, java int) map[string][]string {
	tags := func(variants ...string) (names []string) {
		for _, variant := range variants {
			for _, version := range []string{release, "3"} {
				names = append(names, fmt.Sprintf("maven:%s-eclipse-temurin-%d%s", version, java, variant))
			}
		}
		return names
	}
	var old []string
	if java < 25 { // later ones are published on one glibc only
		old = tags("-focal", "-jammy")
	}
	return map[string][]string{
		profiles.LibcDefault: tags(""), profiles.LibcMusl: tags("-alpine"),
		profiles.LibcOldGlibc: old, profiles.LibcNewGlibc: tags("-noble"),
	}
}

func repository(layout plugins.Layout) string { return path.Join(layout.Deps, "maven", "repository") }

// distribution is where fetch keeps the wrapper's Maven, for images that have another.
func distribution(turn plugins.Turn) string {
	return path.Join(turn.Layout.Deps, "maven", turn.Toolchain.Settings[versionSetting])
}

// program returns the mvn that a stage runs.
func program(turn plugins.Turn, sel selection) string {
	switch {
	case !turn.InImage:
		return path.Join(turn.Toolchain.Settings[homeSetting], "bin/mvn")
	case sel.Wrapper:
		return path.Join(distribution(turn), "bin/mvn")
	}
	return "mvn"
}
