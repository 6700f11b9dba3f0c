package repro.maven;

import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/** Writes down each Surefire and Failsafe execution as Maven configured it, and has it skip its tests. */
public final class Recorder implements MojoExecutionListener {
    private static final String[] PARAMETERS = {
        "skip", "skipTests", "skipExec", "skipITs", "test", "includes", "excludes", "groups", "excludedGroups", "argLine", "jvm",
        "enableAssertions", "systemProperties", "systemPropertyVariables", "environmentVariables", "workingDirectory", "properties",
        "testClassesDirectory", "classesDirectory", "additionalClasspathElements", "classpathDependencyExcludes",
        "classpathDependencyScopeExclude", "reuseForks", "forkMode", "includeJUnit5Engines", "excludeJUnit5Engines",
        "reportsDirectory", "suiteXmlFiles", "dependenciesToScan", "disableXmlReport",
    };

    /** The steps that leave nothing stale, and do no harm, when they run again on a module's own output. */
    private static final String PLAIN = "maven-(resources-plugin:(testR|r)esources|(compiler|surefire|failsafe|jar|source|enforcer|checkstyle|toolchains)-plugin:.*)"
        + "|jacoco-maven-plugin:(prepare-agent|report).*";

    private final Set<MavenProject> begun = ConcurrentHashMap.newKeySet();
    private final AtomicInteger count = new AtomicInteger();
    private final Set<MavenProject> withSetUp = ConcurrentHashMap.newKeySet();
    private RepositorySystem repositories;

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        MojoExecution execution = event.getExecution();
        String goal = execution.getArtifactId() + ":" + execution.getGoal();
        boolean tracksOutput = begun.add(event.getProject()) && new File(event.getProject().getBuild().getDirectory()).exists();
        if (tracksOutput || !goal.matches(PLAIN)) {
            try {
                Files.write(Paths.get(System.getenv("REPRO_MAVEN_RECORDS"), "unusual"), goal.getBytes("UTF-8"));
            } catch (java.io.IOException problem) {
                throw new MojoExecutionException("repro could not record " + goal, problem);
            }
        }
        if (runsTests(execution)) {
            try {
                Map<String, Object> record = describe(event);
                record.put("setUp", withSetUp.contains(event.getProject()));
                List<File> provided = additional(event);
                provided.addAll(provided(event));
                record.put("provided", provided);
                if (record.get("workingDirectory") != null) { // which Surefire makes only when it runs tests
                    new File(record.get("workingDirectory").toString().replace("${surefire.forkNumber}", "1")).mkdirs();
                }
                String name = String.format("%05d.json", count.incrementAndGet());
                Files.write(Paths.get(System.getenv("REPRO_MAVEN_RECORDS"), name), json(record).getBytes("UTF-8"));
                field(event.getMojo(), "skip").set(event.getMojo(), true);
            } catch (Exception problem) {
                throw new MojoExecutionException("repro could not read the settings of " + goal + ": " + problem, problem);
            }
        } else if ("pre-integration-test".equals(execution.getLifecyclePhase()) && !goal.startsWith("jacoco-")) {
            withSetUp.add(event.getProject());
        }
    }

    static boolean runsTests(MojoExecution execution) {
        return (execution.getArtifactId() + ":" + execution.getGoal()).matches("maven-surefire-plugin:test|maven-failsafe-plugin:integration-test");
    }

    static Map<String, Object> describe(MojoExecutionEvent event) throws Exception {
        Object mojo = event.getMojo();
        Map<String, Object> record = describe(event.getProject(), event.getSession());
        for (String name : PARAMETERS) {
            record.put(name, value(mojo, name));
        }
        for (String name : new String[] {"includesFile", "excludesFile"}) {
            File file = (File) value(mojo, name);
            record.put(name, file == null ? null : Files.readAllLines(file.toPath()));
        }
        File propertiesFile = (File) value(mojo, "systemPropertiesFile");
        if (propertiesFile != null && propertiesFile.isFile()) {
            Properties loaded = new Properties();
            loaded.load(new java.io.ByteArrayInputStream(Files.readAllBytes(propertiesFile.toPath())));
            record.put("systemPropertiesFile", loaded);
        }
        record.putAll(describe(event.getExecution().getPlugin(), event.getExecution().getVersion()));
        record.put("id", event.getExecution().getExecutionId());
        return record;
    }

    static Map<String, Object> describe(Plugin plugin, String version) {
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("failsafe", plugin.getArtifactId().equals("maven-failsafe-plugin"));
        record.put("version", version);
        record.put("pluginJars", plugin.getDependencies().stream().map(d -> d.getArtifactId() + "-" + d.getVersion() + ".jar").toArray());
        return record;
    }

    static Map<String, Object> describe(MavenProject project, MavenSession session) {
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("module", project.getArtifactId());
        record.put("basedir", project.getBasedir());
        record.put("packaged", project.getArtifact().getFile());
        record.put("target", project.getBuild().getDirectory());
        record.put("output", project.getBuild().getOutputDirectory());
        record.put("testClassesDirectory", project.getBuild().getTestOutputDirectory());
        record.put("javaHome", System.getProperty("java.home"));
        record.put("localRepository", session.getLocalRepository().getBasedir());
        record.put("projectProperties", project.getProperties());
        record.put("userProperties", session.getUserProperties());
        List<Object> dependencies = new ArrayList<>();
        for (Artifact artifact : onClassPath(project)) {
            dependencies.add(Arrays.asList(artifact.getGroupId() + ":" + artifact.getArtifactId(), artifact.getScope(), artifact.getFile()));
        }
        record.put("dependencies", dependencies);
        return record;
    }

    private static List<Artifact> onClassPath(MavenProject project) {
        List<Artifact> artifacts = new ArrayList<>(project.getArtifacts());
        artifacts.removeIf(artifact -> !artifact.getArtifactHandler().isAddedToClasspath() || artifact.getFile() == null);
        return artifacts;
    }

    private List<File> additional(MojoExecutionEvent event) throws Exception {
        List<File> files = new ArrayList<>();
        Object listed = value(event.getMojo(), "additionalClasspathDependencies");
        for (Object item : listed == null ? new ArrayList<>() : (List<?>) listed) {
            org.apache.maven.model.Dependency extra = (org.apache.maven.model.Dependency) item;
            Dependency wanted = RepositoryUtils.toDependency(extra, event.getSession().getRepositorySession().getArtifactTypeRegistry());
            files.addAll(resolve(event, wanted, event.getProject().getRemoteProjectRepositories()));
        }
        return files;
    }

    /** Resolves the engines and the launcher that Surefire would add to the class path. */
    private List<File> provided(MojoExecutionEvent event) throws Exception {
        Map<String, String> versions = new LinkedHashMap<>();
        onClassPath(event.getProject()).forEach(artifact -> versions.put(artifact.getArtifactId(), artifact.getVersion()));
        List<File> files = new ArrayList<>();
        for (org.apache.maven.model.Dependency extra : event.getExecution().getPlugin().getDependencies()) {
            if (extra.getArtifactId().endsWith("-engine") && !versions.containsKey(extra.getArtifactId())) {
                files.addAll(resolve(event, extra.getGroupId() + ":" + extra.getArtifactId() + ":" + extra.getVersion()));
                versions.put(extra.getArtifactId(), extra.getVersion());
            }
        }
        String ownJUnit = ownJUnit(event.getMojo());
        String junit = versions.getOrDefault("junit-jupiter-api", ownJUnit);
        String jupiter = "org.junit.jupiter:junit-jupiter-engine:" + junit;
        boolean lacksJupiter = versions.containsKey("junit-jupiter-api") && !versions.containsKey("junit-jupiter-engine");
        List<String> engines = new ArrayList<>();
        if (lacksJupiter) {
            engines.add(jupiter);
        }
        Properties settings = (Properties) value(event.getMojo(), "properties");
        boolean addsVintage = ownJUnit == null ? lacksJupiter : settings == null || !"false".equalsIgnoreCase(settings.getProperty("junit"));
        if (addsVintage && versions.containsKey("junit") && !versions.containsKey("junit-vintage-engine")) {
            engines.add("org.junit.vintage:junit-vintage-engine:" + junit);
        }
        if (ownJUnit != null && versions.containsKey("testng") && !versions.containsKey("testng-engine")) {
            engines.add("org.junit.support:testng-engine:1.1.0");
        }
        String platform = versions.getOrDefault("junit-platform-engine", versions.get("junit-platform-commons"));
        if (platform != null || !files.isEmpty()) { // else the launcher runs JUnit 4 or TestNG itself, which starts sooner
            for (String engine : engines) {
                files.addAll(resolve(event, engine));
            }
        }
        for (File file : files) {
            if (platform == null && file.getName().startsWith("junit-platform-engine-")) {
                platform = file.getParentFile().getName();
            }
        }
        if (platform != null && !versions.containsKey("junit-platform-launcher")) {
            files.addAll(resolve(event, "org.junit.platform:junit-platform-launcher:" + platform));
        }
        // Surefire downloads its provider only when tests run, which they will do offline if they go through Maven.
        if (System.getenv("REPRO_MAVEN_FETCH") != null) {
            List<String> later = new ArrayList<>(engines);
            if (ownJUnit != null) {
                later.add(jupiter);
            }
            for (String provider : platform != null || ownJUnit != null ? new String[] {"junit-platform"} : new String[] {"junit4", "junit47", "testng"}) {
                later.add("org.apache.maven.surefire:surefire-" + provider + ":" + event.getExecution().getVersion());
            }
            for (String coordinates : later) {
                try {
                    resolve(event, coordinates);
                } catch (org.eclipse.aether.RepositoryException absent) {
                    continue; // not every version has every provider
                }
            }
        }
        return files;
    }

    /** Returns the release of JUnit through which Surefire runs every framework since 3.6, or null for an older one. */
    private static String ownJUnit(Object mojo) throws java.io.IOException {
        try (java.io.InputStream in = mojo.getClass().getResourceAsStream("/surefire.junit.version.properties")) {
            Properties known = new Properties();
            if (in != null) {
                known.load(in);
            }
            return known.getProperty("junit.version");
        }
    }

    private List<File> resolve(MojoExecutionEvent event, String coordinates) throws org.eclipse.aether.RepositoryException {
        return resolve(event, new Dependency(new DefaultArtifact(coordinates), "runtime"), event.getProject().getRemotePluginRepositories());
    }

    private List<File> resolve(MojoExecutionEvent event, Dependency wanted, List<RemoteRepository> sources) throws org.eclipse.aether.RepositoryException {
        CollectRequest collect = new CollectRequest();
        collect.addDependency(wanted);
        collect.setRepositories(sources);
        List<File> files = new ArrayList<>();
        for (ArtifactResult result : repositories.resolveDependencies(event.getSession().getRepositorySession(), new DependencyRequest(collect, null)).getArtifactResults()) {
            files.add(result.getArtifact().getFile());
        }
        return files;
    }

    static Object value(Object mojo, String name) throws IllegalAccessException {
        Field field = field(mojo, name);
        return field == null ? null : field.get(mojo);
    }

    /** Returns null for a parameter that this version of the plugin lacks. */
    static Field field(Object mojo, String name) {
        for (Class<?> c = mojo.getClass(); c != null; c = c.getSuperclass()) {
            try {
                Field field = c.getDeclaredField(name);
                field.setAccessible(true);
                return field;
            } catch (NoSuchFieldException absent) {
                continue;
            }
        }
        return null;
    }

    static String json(Object value) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof Map) {
            StringJoiner object = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, item) -> object.add(json(key.toString()) + ":" + json(item)));
            return object.toString();
        }
        if (value instanceof Collection || value instanceof Object[]) {
            StringJoiner array = new StringJoiner(",", "[", "]");
            for (Object item : value instanceof Collection ? ((Collection<?>) value).toArray() : (Object[]) value) {
                array.add(json(item));
            }
            return array.toString();
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            text.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return text.append('"').toString();
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}
}
