package inflight;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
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

  private static final class Peer implements Sender.Wire {
    final CountDownLatch accepted = new CountDownLatch(1);
    final BlockingQueue<String> received = new LinkedBlockingQueue<>();

    @Override
    public void open() {
      accepted.countDown(); // window
    }

    @Override
    public void write(String message) {
      received.add(message);
    }
  }

  @Test
  void race() throws Exception {
    Peer peer = new Peer();
    Sender sender = new Sender(peer);
    assertEquals(1, peer.accepted.getCount(), "connections awaited before connect()");
    sender.connect(pool);
    assertTrue(peer.accepted.await(2, SECONDS), "the sender never connected");

    sender.send("hello");
    sender.send("subscribe");

    assertEquals("hello", peer.received.poll(2, SECONDS), "the first message");
    assertEquals("subscribe", peer.received.poll(2, SECONDS), "the second message");
  }
}
