package jvm

import (
	"embed"
	"maps"
	"path"
	"slices"
	"strings"

	"repro/lazy"
	"repro/plugins"
)

//go:embed launcher/*.java
var launcherSources embed.FS

const (
	mainClass   = "repro.launcher.Main"
	archiveName = "classes.jsa"
)

// A kit is a compiled launcher.
type kit struct {
	Dir      string
	Archived bool
}

// sample names the launcher's own test, whose run shows which classes the framework loads.
func (f *Fork) sample() string {
	switch {
	case f.Framework == Platform && JarVersion(f.ClassPath, "junit-jupiter-api") != "":
		return "JupiterSample"
	case f.Framework != TestNG && JarVersion(f.ClassPath, "junit") != "":
		return "JUnit4Sample"
	}
	return "Main"
}

var beforeClassOrderer = lazy.MustCompile(`^5\.([0-7]\.|8\.0-)`)

// compile makes the launcher in a folder, and lists that.
func (f *Fork) compile(dir string, turn plugins.Turn) *plugins.Command {
	names := []string{"Main", "Settings", "Receipts", "Pause", f.sample(), map[Framework]string{JUnit4: "JUnit4Run", Platform: "PlatformRun", TestNG: "TestNGRun"}[f.Framework]}
	if f.Framework == JUnit4 || JarVersion(f.ClassPath, "junit-vintage-engine") != "" {
		names = append(names, "JUnit4Order")
	}
	if version := JarVersion(f.ClassPath, "junit-jupiter-api"); f.Framework == Platform && version != "" && !beforeClassOrderer().MatchString(version) {
		names = append(names, "JupiterOrder")
	}
	if strings.HasPrefix(JarVersion(f.ClassPath, "junit-platform-launcher"), "6.") {
		names = append(names, "JfrUtils")
	}
	files := map[string]string{}
	for _, name := range names {
		if source, err := launcherSources.ReadFile("launcher/" + name + ".java"); err == nil {
			files[path.Join(dir, "src", name+".java")] = string(source)
		}
	}
	sources, helpers := slices.Sorted(maps.Values(files)), ""
	for _, entry := range f.ClassPath {
		if helperJar().MatchString(path.Base(entry)) {
			helpers += ":" + entry
		}
	}
	// Java 8 keeps its java program in a folder below the JDK.
	bin, _ := path.Split(strings.Replace(f.Java, "/jre/bin/", "/bin/", 1))
	// The host's few attempts would not repay an archive, which also holds on to its folder's path.
	java, entry := "", Helper(turn, kitScript, f.Java, sources)
	if turn.Layout.Deps != "" {
		java, entry = f.Java, Helper(turn, kitScript, f.Java, sources, dir, f.Framework, helpers, f.linking())
	}
	argv := []string{"sh", "-c", kitScript, "sh", dir, bin, strings.Join(f.ClassPath, ":"), java, strings.Join(f.lead(kit{Dir: dir}), ":"), helpers, string(f.Framework), f.sample(), entry, f.linking()}
	return &plugins.Command{Argv: append(argv, f.frameworkJars()...), Dir: turn.Layout.Root, Write: files}
}

var refusesLinked = lazy.MustCompile(`(^| )(-javaagent|-agent|-Xrun|-Xbootclasspath|--|@|-XX:\+Use(Z|Shenandoah)GC|-Djava\.(security\.manager|system\.class\.loader))|JAVA_\w*OPTIONS=`)

// linking returns the flag with which a JDK from 24 on also links the archive's classes.
// Beside an agent or a change to its modules, a JVM could use no part of such an archive.
func (f *Fork) linking() string {
	if slices.ContainsFunc(slices.Concat(f.Args, f.Env), refusesLinked().MatchString) {
		return "-XX:-AOTClassLinking"
	}
	return "-XX:+AOTClassLinking"
}

var helperJar = lazy.MustCompile(`^(hamcrest|jcommander|slf4j-api)`)

// kitScript compiles the launcher and, given a java, archives the classes that the JDK and the framework load for an
// empty test. The project's own still load as they would, which is part of a test's timing. An archive that G1 wrote
// serves the other collectors too, and only for jars of the same times. Old JDKs make none, and only start more slowly.
const kitScript = Keeping + `dir=$1 bin=$2 classes=$3 java=$4 lead=$5 helpers=$6 framework=$7 sample=$8 entry=$9 linking=${10}
shift 10
archive() {
  [ "$framework" = platform ] && tag=excludeTag=none || tag=
  "$java" -XX:DumpLoadedClassList=loaded.txt -XX:TieredStopAtLevel=1 -ea -cp "$lead$helpers" ` + mainClass + ` "framework=$framework" $tag "test=repro.launcher.$sample%23passes" &&
  "$java" -Xshare:dump -XX:+IgnoreUnrecognizedVMOptions "$linking" -XX:+UseG1GC -Xmx256m -XX:SharedClassListFile=loaded.txt -XX:SharedArchiveFile=` + archiveName + ` -cp "$lead" &&
  "$java" -Xshare:on -Xlog:cds=off -XX:SharedArchiveFile=` + archiveName + ` -cp "$lead" -version
}
compile() {
  mkdir -p classes &&
  "${bin}javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -implicit:none -sourcepath src -nowarn -encoding UTF-8 -cp "$classes" -d classes src/*.java &&
  "${bin}jar" cfM0 launcher.jar -C classes . &&
  { [ -z "$java" ] || archive >&2 || rm -f ` + archiveName + `; }
}
cd "$dir" && kept "$entry-$(ls -lnL "$@" | cksum | tr ' ' -)" "$dir" compile && ls`
