package shutdownsubmit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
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
    Set<String> written = ConcurrentHashMap.newKeySet();
    AuditLog log = new AuditLog(written::add);
    log.record("started");

    Future<?> request = pool.submit(() -> log.record("last request"));
    assertTrue(log.close(), "the log did not drain");

    try {
      request.get(2, SECONDS);
    } catch (ExecutionException e) {
      fail("an entry recorded during close() was refused", e.getCause());
    }
    assertEquals(Set.of("started", "last request"), written);
  }
}
