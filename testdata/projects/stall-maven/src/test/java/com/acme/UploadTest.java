package com.acme;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The race: the future completes before the flag is set. */
class UploadTest {
    static final class Upload implements Runnable {
        final CompletableFuture<Integer> sent = new CompletableFuture<>();
        volatile boolean finished;

        @Override
        public void run() {
            int bytes = 0;
            for (int chunk = 0; chunk < 4; chunk++) {
                bytes += send();
            }
            sent.complete(bytes);
            finished = true;
        }

        private static int send() {
            try {
                Thread.sleep(2);
            } catch (InterruptedException stopped) {
                throw new IllegalStateException(stopped);
            }
            return 512;
        }
    }

    @Test
    void isFinishedOnceSent() throws Exception {
        Upload upload = new Upload();
        new Thread(upload).start();
        int bytes = upload.sent.get(1, TimeUnit.SECONDS);
        assertEquals("sent 2048 bytes", String.format("sent %d bytes", bytes));
        assertTrue(upload.finished, "the upload is not finished");
    }
}
