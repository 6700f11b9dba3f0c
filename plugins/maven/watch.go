package maven

import (
	_ "embed" // for the extension
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"slices"

	"repro/lazy"
	"repro/plugins"
	"repro/plugins/jvm"
)

var (
	//go:embed extension/Watcher.java
	watcherSource string
	//go:embed extension/watcher.xml
	watcherComponents string
)

func watchDir(turn plugins.Turn) string { return path.Join(turn.Layout.Out, "maven") }

// recordsVariable tells extension/Watcher.java where to write.
func recordsVariable(turn plugins.Turn, dir string) string {
	return fmt.Sprintf("REPRO_MAVEN_WATCH_%X=%s", crc32.ChecksumIEEE([]byte(turn.Project.Dir)), dir)
}

// withWatcher compiles the extension, and goes on with a script.
func withWatcher(turn plugins.Turn, sel selection, script string, args ...string) *plugins.Command {
	dir := watchDir(turn)
	files := map[string]string{dir + "/Recorder.java": recorderSource, dir + "/Watcher.java": watcherSource, dir + componentsFile: watcherComponents}
	helper := jvm.Helper(turn, recorderSource, watcherSource, watcherComponents)
	return &plugins.Command{
		Argv: append([]string{"sh", "-c", compileScript + script, "sh", dir, program(turn, sel), helper}, args...),
		Dir:  path.Join(turn.Layout.Root, turn.Project.Dir), Env: jvm.JavaEnv(turn), Write: files,
	}
}

var ownExtensions = lazy.MustCompile(`-Dmaven\.ext\.class\.path=(\S+)`)

// watch has any Maven that the tests' command starts load the extension, which saves asking Maven again afterwards.
func watch(turn plugins.Turn, sel selection) plugins.Step {
	if turn.Last == nil {
		return plugins.Step{Run: withWatcher(turn, sel, `printf %s "$MAVEN_OPTS"`)}
	}
	if turn.Last.Failed() {
		return plugins.Step{Fault: complaints(*turn.Last) + "\nrepro needs a JDK and Maven 3.6 or later"}
	}
	argv := []string{"mvn"}
	if sel.Wrapper {
		argv = []string{"sh", "./mvnw"}
	}
	usual := plugins.Command{Argv: slices.Concat(argv, common(turn), projectList(sel.Modules), []string{"test"}), Dir: path.Join(turn.Layout.Root, turn.Project.Dir)}
	options, extensions := string(turn.Last.Stdout), watchDir(turn)+"/classes"
	if m := ownExtensions().FindStringSubmatch(options); m != nil {
		extensions = m[1] + ":" + extensions
	}
	env := []string{recordsVariable(turn, watchDir(turn)+"/records")}
	if len(plugins.Words(extensions)) == 1 {
		env = append(env, "MAVEN_OPTS="+options+" -Dmaven.ext.class.path="+extensions)
	} else { // mvn splits MAVEN_OPTS at every space, and the JVM knows quotes
		env = append(env, fmt.Sprintf(`JDK_JAVA_OPTIONS=%s "-Dmaven.ext.class.path=%s"`, os.Getenv("JDK_JAVA_OPTIONS"), extensions))
	}
	return plugins.Step{Watching: plugins.Watching{Usual: []plugins.Command{usual}, Env: env}}
}
