package lazyinit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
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
    MediaTypes types = new MediaTypes(Map.of("js", "text/javascript"));
    assertNotNull(types.of("Makefile"), "the type of a file without an extension");

    Future<String> page = pool.submit(() -> types.of("index.html"));

    assertEquals("application/octet-stream", types.of("LICENSE"));
    assertEquals("text/javascript", types.of("app.js"), "the overridden type");
    assertEquals("text/html", page.get(2, SECONDS));
  }
}
