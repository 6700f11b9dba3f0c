package repro.maven;

import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Tells an audit which modules a build has, and what it compiles and tests. It never fails a build. */
public final class Watcher implements MojoExecutionListener {
    /** Each reactor of a repository has a variable of its own, as one command may build several. */
    private static final String FOLDER_VARIABLE = "REPRO_MAVEN_WATCH_";
    private static final List<String> LISTS = Arrays.asList("includes", "excludes", "suiteXmlFiles");
    private static final List<String> TEXTS = Arrays.asList("test", "groups", "excludedGroups", "reportsDirectory", "testClassesDirectory");
    private static final List<String> SWITCHES = Arrays.asList("skip", "skipTests", "skipExec", "skipITs", "disableXmlReport");

    /** Set for repro's own command, which compiles tests whatever the project skips. */
    private final boolean compiles = System.getenv("REPRO_MAVEN_COMPILE") != null;
    private final String run = System.currentTimeMillis() + "-" + UUID.randomUUID();
    private int count;

    @Override
    public synchronized void beforeMojoExecution(MojoExecutionEvent event) {
        try {
            if (count == 0) {
                write("modules", modules(event.getSession()));
            }
            if (Recorder.runsTests(event.getExecution())) {
                write("ran", Recorder.describe(event));
            } else if (compiles && compilesTests(event.getExecution())) {
                for (String name : SWITCHES) {
                    Field field = Recorder.field(event.getMojo(), name);
                    if (field != null) {
                        field.set(event.getMojo(), false);
                    }
                }
            }
        } catch (Exception | LinkageError problem) {
            System.err.println("repro could not watch " + event.getExecution() + ": " + problem);
        }
    }

    @Override
    public synchronized void afterMojoExecutionSuccess(MojoExecutionEvent event) {
        try {
            if (compilesTests(event.getExecution()) && !Boolean.TRUE.equals(Recorder.value(event.getMojo(), "skip"))) {
                write("compiled", Recorder.describe(event.getProject(), event.getSession()));
            }
        } catch (Exception | LinkageError problem) {
            System.err.println("repro could not watch " + event.getExecution() + ": " + problem);
        }
    }

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    private static boolean compilesTests(MojoExecution execution) {
        return execution.getGoal().matches("testCompile|test-compile|compileTests");
    }

    private void write(String kind, Object value) throws Exception {
        String name = String.format("%s-%05d.json", run, ++count);
        for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
            if (variable.getKey().startsWith(FOLDER_VARIABLE)) {
                Files.write(Paths.get(variable.getValue(), name), ("{\"" + kind + "\":" + Recorder.json(value) + "}").getBytes("UTF-8"));
            }
        }
    }

    private static List<Object> modules(MavenSession session) throws Exception {
        List<Object> modules = new ArrayList<>();
        for (MavenProject project : session.getAllProjects()) {
            Map<String, Object> module = Recorder.describe(project, session);
            module.put("selected", session.getProjects().contains(project));
            module.put("sourceRoots", project.getTestCompileSourceRoots());
            module.put("options", options(session.getRequest()));
            module.put("planned", planned(project, session));
            modules.add(module);
        }
        return modules;
    }

    /** The options, other than properties, with which another command sees the same build. */
    private static List<String> options(MavenExecutionRequest request) {
        List<String> options = new ArrayList<>();
        request.getActiveProfiles().forEach(profile -> options.add("-P" + profile));
        request.getInactiveProfiles().forEach(profile -> options.add("-P!" + profile));
        if (request.isOffline()) {
            options.add("-o");
        }
        if (request.getUserSettingsFile() != null && request.getUserSettingsFile().isFile()) {
            options.add("--settings=" + request.getUserSettingsFile());
        }
        return options;
    }

    /** Describes the test executions from the effective POM, since the build may never reach them. */
    private static List<Object> planned(MavenProject project, MavenSession session) throws Exception {
        List<Object> all = new ArrayList<>();
        for (Plugin plugin : project.getBuildPlugins()) {
            boolean failsafe = plugin.getArtifactId().equals("maven-failsafe-plugin");
            if (!failsafe && !plugin.getArtifactId().equals("maven-surefire-plugin")) {
                continue;
            }
            for (PluginExecution execution : plugin.getExecutions()) {
                if (execution.getGoals().contains(failsafe ? "integration-test" : "test")) {
                    Map<String, Object> record = Recorder.describe(project, session);
                    record.putAll(parameters((Xpp3Dom) execution.getConfiguration(), project));
                    record.putAll(Recorder.describe(plugin, plugin.getVersion()));
                    record.put("id", execution.getId());
                    record.put("phase", execution.getPhase());
                    all.add(record);
                }
            }
        }
        return all;
    }

    private static Map<String, Object> parameters(Xpp3Dom configuration, MavenProject project) throws Exception {
        Map<String, Object> found = new LinkedHashMap<>();
        for (Xpp3Dom parameter : configuration == null ? new Xpp3Dom[0] : configuration.getChildren()) {
            String name = parameter.getName();
            // A property that nothing defines stays as it was written.
            String text = parameter.getValue() == null ? "" : parameter.getValue().replaceAll("\\$\\{[^}]*}", "");
            if (LISTS.contains(name)) {
                List<String> items = new ArrayList<>();
                items.add(text);
                for (Xpp3Dom item : parameter.getChildren()) {
                    items.add(item.getValue());
                }
                found.put(name, items);
            } else if (TEXTS.contains(name)) {
                found.put(name, text);
            } else if (SWITCHES.contains(name)) {
                found.put(name, Boolean.valueOf(text));
            } else if (name.matches("(in|ex)cludesFile")) {
                File file = project.getBasedir().toPath().resolve(text).toFile();
                found.put(name, file.isFile() ? Files.readAllLines(file.toPath()) : null);
            }
        }
        return found;
    }
}
