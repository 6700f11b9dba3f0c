package inflight;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sends messages over a connection that opens in the background, one message at a time. */
public final class Sender {
  /** The transport underneath. */
  public interface Wire {
    void open();

    void write(String message);
  }

  private final Wire wire;
  private final CompletableFuture<Void> opened = new CompletableFuture<>();
  private final AtomicBoolean inFlight = new AtomicBoolean();

  public Sender(Wire wire) {
    this.wire = wire;
  }

  public void connect(Executor io) {
    io.execute(this::handshake);
  }

  private void handshake() {
    try {
      wire.open(); // window
      opened.complete(null); // window
    } catch (RuntimeException e) {
      opened.completeExceptionally(e);
    }
  }

  /** Writes the message as soon as the connection allows; the future has the outcome. */
  public CompletableFuture<Void> send(String message) {
    if (!inFlight.compareAndSet(false, true)) {
      return CompletableFuture.failedFuture(new IllegalStateException("a send is pending"));
    }
    return opened
        .thenRun(() -> wire.write(message))
        .whenComplete((ignored, error) -> inFlight.set(false));
  }
}
