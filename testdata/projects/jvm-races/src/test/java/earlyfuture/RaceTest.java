package earlyfuture;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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
    Catalog catalog = new Catalog(pool, () -> Map.of("tea", 250, "coffee", 320));
    assertNull(catalog.price("tea"), "the price before the first load");

    int articles = catalog.reload().get(2, SECONDS);

    assertEquals(2, articles, "articles loaded");
    assertEquals(250, catalog.price("tea"), "the price after the reload");
  }
}
