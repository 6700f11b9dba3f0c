package lockorder;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RaceTest {
  private final ExecutorService pool = Executors.newFixedThreadPool(2);

  @AfterEach
  void stop() throws InterruptedException {
    pool.shutdownNow();
    assertTrue(pool.awaitTermination(2, SECONDS), "the pool did not stop");
  }

  @Test
  void race() throws Exception {
    Warehouse north = new Warehouse(1, 10);
    Warehouse south = new Warehouse(2, 10);
    assertFalse(north.moveTo(south, 11), "moved more than the stock");

    Future<Boolean> out = pool.submit(() -> north.moveTo(south, 3));
    Future<Boolean> back = pool.submit(() -> south.moveTo(north, 1));

    try {
      assertTrue(out.get(2, SECONDS) && back.get(2, SECONDS), "a move was refused");
    } catch (TimeoutException e) {
      fail("the two moves are deadlocked");
    }
    assertEquals(8, north.stock());
    assertEquals(12, south.stock());
  }
}
