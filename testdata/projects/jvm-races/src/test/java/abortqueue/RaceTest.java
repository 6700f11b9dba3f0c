package abortqueue;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RaceTest {
  private final ExecutorService pool = Executors.newSingleThreadExecutor();

  @AfterEach
  void stop() throws InterruptedException {
    pool.shutdownNow();
    assertTrue(pool.awaitTermination(2, SECONDS), "the pool did not stop");
  }

  @Test
  void race() throws Exception {
    BlockingQueue<String> approvals = new LinkedBlockingQueue<>();
    try (JobQueue queue = new JobQueue()) {
      JobQueue.Job build = queue.submit(() -> "built");
      JobQueue.Job deploy = queue.submit(approvals::take);
      assertFalse(build.outcome().isDone(), "a job ran without a worker");
      pool.execute(queue);
      assertEquals("built", build.outcome().get(2, SECONDS));

      queue.abort(deploy);

      assertEquals("aborted", deploy.outcome().getNow("still running"), "the aborted job");
    }
  }
}
