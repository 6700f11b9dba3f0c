package lostwakeup;

import java.util.concurrent.Callable;

/** Holds consumers back while a pipeline is paused. */
public final class Valve {
  private final Object monitor = new Object();
  private volatile boolean paused;

  public boolean isPaused() {
    return paused;
  }

  public void pause() {
    paused = true;
  }

  public void resume() {
    synchronized (monitor) {
      paused = false;
      monitor.notifyAll();
    }
  }

  /** Runs the step once the pipeline is flowing. */
  public <T> T pass(Callable<T> step) throws Exception {
    while (paused) { // window
      synchronized (monitor) { // window
        monitor.wait();
      }
    }
    return step.call();
  }
}
