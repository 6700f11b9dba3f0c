package busidle;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Delivers messages in order, from a task that runs only while there are some. */
public final class Bus {
  private final Queue<String> pending = new ArrayDeque<>();
  private final Executor executor;
  private final Consumer<String> handler;
  private boolean draining;

  public Bus(Executor executor, Consumer<String> handler) {
    this.executor = executor;
    this.handler = handler;
  }

  public synchronized void publish(String message) {
    pending.add(message);
    if (!draining) {
      draining = true;
      executor.execute(this::drain);
    }
  }

  private void drain() {
    while (true) {
      String message;
      synchronized (this) {
        message = pending.poll();
      } // window
      if (message == null) { // window
        break; // window
      }
      handler.accept(message);
    }
    synchronized (this) { // window
      draining = false;
    }
  }
}
