package com.acme;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.security.MessageDigest;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The race: a job is handed off before the worker waits for one. */
class DispatcherTest {
    static final class Dispatcher extends Thread {
        private final BlockingQueue<byte[]> jobs = new SynchronousQueue<>();
        final BlockingQueue<Integer> sizes = new LinkedBlockingQueue<>();

        /** Refuses a job while the worker is busy. */
        boolean submit(byte[] job) {
            return jobs.offer(job);
        }

        @Override
        public void run() {
            try {
                while (true) {
                    sizes.add(jobs.take().length);
                }
            } catch (InterruptedException closed) {
                jobs.clear();
            }
        }
    }

    @Test
    void anIdleWorkerTakesAJob() throws Exception {
        Dispatcher dispatcher = new Dispatcher();
        dispatcher.start();
        try {
            byte[] job = MessageDigest.getInstance("SHA-256").digest(new byte[1 << 22]);
            assertTrue(dispatcher.submit(job), "the job was refused");
            assertEquals(32, dispatcher.sizes.poll(1, TimeUnit.SECONDS));
        } finally {
            dispatcher.interrupt();
        }
    }
}
