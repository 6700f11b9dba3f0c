package busidle;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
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
    BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    Bus bus = new Bus(pool, seen::add);

    bus.publish("created");
    assertEquals("created", seen.poll(2, SECONDS), "the first delivery");
    bus.publish("updated");
    assertEquals("updated", seen.poll(2, SECONDS), "the second delivery");
  }
}
