package lostwakeup;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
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
    Valve valve = new Valve();
    valve.pause();
    Callable<String> step = () -> "indexed";
    Future<String> result = pool.submit(() -> valve.pass(step));
    assertFalse(result.isDone(), "the step ran while the pipeline was paused");

    valve.resume();

    try {
      assertEquals("indexed", result.get(2, SECONDS));
    } catch (TimeoutException e) {
      fail("the consumer still waits after resume()");
    }
  }
}
