package abortqueue;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** Runs jobs one at a time. A job can be aborted while it waits or while it runs. */
public final class JobQueue implements Runnable, AutoCloseable {
  public record Job(Callable<String> work, CompletableFuture<String> outcome) {}

  private final Queue<Job> waiting = new ArrayDeque<>();
  private Job current;
  private Thread worker;
  private boolean closed;

  public synchronized Job submit(Callable<String> work) {
    Job job = new Job(work, new CompletableFuture<>());
    waiting.add(job);
    notifyAll();
    return job;
  }

  /** Ends the job with the outcome "aborted", unless it has finished. */
  public synchronized void abort(Job job) {
    if (job == current) {
      job.outcome().complete("aborted");
      worker.interrupt();
    } else if (waiting.removeIf(other -> other == job)) {
      job.outcome().complete("aborted");
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Works through the queue until it is closed. */
  @Override
  public void run() {
    while (true) {
      Job job = take(); // window
      if (job == null) { // window
        return;
      }
      begin(job); // window
      try {
        job.outcome().complete(job.work().call());
      } catch (Exception e) {
        job.outcome().completeExceptionally(e);
      }
    }
  }

  private synchronized Job take() {
    current = null;
    Thread.interrupted(); // An abort must not reach the next job.
    try {
      while (waiting.isEmpty() && !closed) {
        wait();
      }
    } catch (InterruptedException e) {
      return null;
    }
    return waiting.poll();
  }

  private synchronized void begin(Job job) {
    current = job;
    worker = Thread.currentThread();
  }
}
