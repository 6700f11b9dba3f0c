package repro.launcher;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Prints the lines that plugins/receipts reads. It avoids System.out, which tests replace. */
final class Receipts {
    // With three names, a line stays under the 4,000 bytes that a pipe writes whole.
    private static final int NAME_BYTES = 500;
    private static final int MESSAGE_BYTES = 900;
    private static final int STACK_BYTES = 1400;

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final Settings settings;
    private volatile boolean failed;

    Receipts(Settings settings) {
        this.settings = settings;
    }

    boolean anyFailed() {
        return failed;
    }

    void setting(String name, String value) {
        event("setting", ",\"name\":\"" + name + "\",\"value\":\"" + value + "\"");
    }

    void started(String test) {
        event("start", names(test));
    }

    void passed(String test) {
        event("end", names(test) + ",\"status\":\"pass\"");
    }

    void skipped(String test, String reason) {
        event("end", names(test) + ",\"status\":\"skip\",\"message\":" + quote(reason == null ? "" : reason, MESSAGE_BYTES));
    }

    void failed(String test, Throwable problem) {
        failure(test, "assertion", "", problem);
    }

    /** A failure outside any test: in a class's set-up, or in its tear-down if tests ran. */
    void classFailed(String name, Throwable problem, boolean testsRan) {
        if (testsRan && settings.namesTestOf(name)) { // under the class's name, it would count as another test's
            failure("", "assertion", name + ": ", problem);
        } else {
            failure(name, testsRan ? "assertion" : "load", "", problem);
        }
    }

    void done() {
        event("done", "");
    }

    private void failure(String test, String kind, String prefix, Throwable problem) {
        failed = true;
        StringWriter trace = new StringWriter();
        problem.printStackTrace(new PrintWriter(trace));
        write("FAILED " + test + "\n" + trace);
        StringBuilder message = new StringBuilder(prefix).append(problem);
        StringBuilder stack = new StringBuilder();
        Throwable cause = problem;
        for (int depth = 0; cause != null && depth < 10; cause = cause.getCause(), depth++) {
            if (depth > 0 && message.indexOf(String.valueOf(cause.getMessage())) < 0) {
                message.append("\ncaused by ").append(cause);
            }
            for (StackTraceElement frame : cause.getStackTrace()) {
                if (!frame.getClassName().matches("(java|jdk|sun|junit|org\\.(junit|testng|assertj|hamcrest|mockito))\\..*")) {
                    stack.append(" at ").append(frame.getClassName()).append('.').append(frame.getMethodName()).append("()\n");
                }
            }
        }
        event("end", names(test) + ",\"status\":\"fail\",\"kind\":\"" + kind + "\",\"message\":" + quote(message.toString(), MESSAGE_BYTES)
                + ",\"stack\":" + quote(stack.toString(), STACK_BYTES));
    }

    private static String names(String test) {
        String className = Settings.before(test, '#');
        String method = Settings.before(test, '[');
        String within = className.equals(test) ? "" : quote(className, NAME_BYTES);
        if (!within.isEmpty() && !method.equals(test)) {
            within += "," + quote(method, NAME_BYTES);
        }
        return ",\"test\":" + quote(test, NAME_BYTES) + ",\"within\":[" + within + "]";
    }

    private static String quote(String text, int bytes) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length() && json.length() < bytes; i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                json.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }

    private void event(String name, String fields) {
        write("\u001erepro:{\"event\":\"" + name + "\"" + fields + "}\n");
        if (name.equals("end")) {
            Pause.restart();
        }
    }

    private synchronized void write(String text) {
        try {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }
}
