package checkthenact;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
    Accounts accounts = new Accounts();
    accounts.signIn("t1", "ada");
    assertEquals("ada", accounts.user("Bearer t1"));

    Future<String> request = pool.submit(() -> accounts.user("Bearer t1"));
    accounts.signOut("t1");

    assertNotNull(request.get(2, SECONDS), "the user of a request during sign-out");
    assertEquals(0, accounts.signedIn());
  }
}
