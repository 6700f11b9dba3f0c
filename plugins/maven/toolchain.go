package maven

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"repro/plugins"
	"repro/plugins/jvm"
	"repro/profiles"
)

const (
	homeSetting    = "MAVEN_HOME"
	versionSetting = "MAVEN_VERSION"
)

var banner = regexp.MustCompile(`(?s)Apache Maven (\d[\w.-]*).*Maven home: ([^\r\n]+)`)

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
		}
		return plugins.Step{Run: &plugins.Command{Argv: argv, Dir: dir}, State: plugins.Pack(jdk), Fault: fault}, nil
	}
	m := banner.FindStringSubmatch(string(turn.Last.Stdout))
	if m == nil {
		return plugins.Step{Fault: fmt.Sprintf("Maven does not start: %s%s\nPut Maven 3.6 or later on PATH or, if the project has a wrapper, check `./mvnw -v`",
			turn.Last.StartErr, strings.TrimSpace(string(turn.Last.Log)))}, nil
	}
	t := jdk.Toolchain()
	t.Version, t.Images = "Maven "+m[1]+", "+t.Version, images(m[1], jdk.Major)
	t.Dirs, t.Bin = append(t.Dirs, m[2]), append(t.Bin, path.Join(m[2], "bin"))
	t.Settings[homeSetting], t.Settings[versionSetting] = m[2], m[1]
	return plugins.Step{Toolchain: t}, nil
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
	return map[string][]string{
		profiles.LibcDefault: tags(""), profiles.LibcMusl: tags("-alpine"),
		profiles.LibcOldGlibc: tags("-focal", "-jammy"), profiles.LibcNewGlibc: tags("-noble"),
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
