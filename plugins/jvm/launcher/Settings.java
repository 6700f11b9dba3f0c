package repro.launcher;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;

/** What to run: name=value words with URL-encoded values, from the arguments and from the lines of "file". */
final class Settings {
    private final Map<String, List<String>> values = new HashMap<>();
    private final Set<String> methods = new HashSet<>();
    /** Null for the declared order. */
    final Long seed;

    Settings(String[] args) throws IOException {
        for (String arg : args) {
            add(arg);
        }
        for (String test : all("test")) {
            methods.add(before(test, '['));
        }
        seed = all("seed").isEmpty() ? null : Long.valueOf(last("seed", ""));
    }

    private void add(String word) throws IOException {
        String name = before(word, '=');
        String value = word.substring(name.length() + 1);
        if (!name.equals("file")) {
            values.computeIfAbsent(name, key -> new ArrayList<>()).add(URLDecoder.decode(value, "UTF-8"));
            return;
        }
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(new FileInputStream(value), "UTF-8"))) {
            for (String line; (line = lines.readLine()) != null; ) {
                add(line);
            }
        }
    }

    List<String> all(String name) {
        return values.getOrDefault(name, Collections.emptyList());
    }

    String last(String name, String otherwise) {
        List<String> list = all(name);
        return list.isEmpty() ? otherwise : list.get(list.size() - 1);
    }

    Map<String, String> pairs(String name) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String pair : all(name)) {
            String key = before(pair, '=');
            pairs.put(key, pair.substring(Math.min(pair.length(), key.length() + 1)));
        }
        return pairs;
    }

    private boolean whole() {
        return !all("whole").isEmpty();
    }

    /** Whether only named tests run. */
    boolean alone() {
        return !whole() && all("class").isEmpty();
    }

    /** Whether the user named a test of this class, or of one within it. */
    boolean namesTestOf(String className) {
        for (String method : methods) {
            if (method.startsWith(className + "#") || method.startsWith(className + "$")) {
                return true;
            }
        }
        return false;
    }

    /** Loads the classes to run, in their order, without initialising them. One that does not load has failed. */
    List<Class<?>> classes(Receipts receipts) {
        Set<String> names = new TreeSet<>(all("class"));
        if (whole()) {
            names.addAll(all("included"));
        }
        for (String method : methods) {
            names.add(before(method, '#'));
        }
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) {
            try {
                Class<?> loaded = Class.forName(name, false, Settings.class.getClassLoader());
                loaded.getDeclaredMethods();
                classes.add(loaded);
            } catch (ClassNotFoundException absent) {
                continue; // the lack of a receipt says so
            } catch (LinkageError problem) {
                receipts.classFailed(name, problem, false);
            }
        }
        if (seed != null) {
            // A nested class runs within its outermost one, whose place must not depend on which of them are selected.
            classes.sort(Comparator.comparing((Class<?> c) -> before(c.getName(), '$'), this::compare).thenComparing(Class::getName, this::compare));
        }
        return classes;
    }

    /** Orders two names by the seed alone, so that their order holds when other tests are left out. */
    int compare(String a, String b) {
        return Long.compare(rank(seed, a), rank(seed, b));
    }

    static long rank(long seed, String name) {
        return new SplittableRandom((seed << 32) + name.hashCode()).nextLong();
    }

    /** Whether a test runs. A case of a parameterised test runs with the rest of its method. */
    boolean wants(String test) {
        String method = before(test, '[');
        if (methods.contains(method)) {
            return true;
        }
        return !alone() && !onlyForNamed(before(method, '#'))
                && (all("includeTest").isEmpty() || matches("includeTest", method)) && !matches("excludeTest", method);
    }

    private boolean onlyForNamed(String className) {
        return !whole() && namesTestOf(className) && !all("class").contains(className);
    }

    private boolean matches(String name, String method) {
        for (String pattern : all(name)) {
            if (method.matches(pattern)) {
                return true;
            }
        }
        return false;
    }

    static String before(String text, char stop) {
        int at = text.indexOf(stop);
        return at < 0 ? text : text.substring(0, at);
    }
}
