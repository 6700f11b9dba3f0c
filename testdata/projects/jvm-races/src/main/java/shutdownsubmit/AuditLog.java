package shutdownsubmit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Writes entries in the background while it is open, and on the caller's thread afterwards. */
public final class AuditLog {
  private final ExecutorService writer = Executors.newSingleThreadExecutor();
  private final Consumer<String> sink;

  /** The sink must be safe for use by several threads. */
  public AuditLog(Consumer<String> sink) {
    this.sink = sink;
  }

  public void record(String entry) {
    if (entry.isBlank()) {
      throw new IllegalArgumentException("the entry is blank");
    }
    Runnable write = () -> sink.accept(entry);
    if (!writer.isShutdown()) { // window
      writer.execute(write); // window
    } else {
      write.run();
    }
  }

  /** Waits for the entries accepted so far, and returns whether they were written in time. */
  public boolean close() throws InterruptedException {
    writer.shutdown();
    return writer.awaitTermination(2, SECONDS);
  }
}
