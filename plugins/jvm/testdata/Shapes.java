package repro.launcher;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Code of many shapes. A comment after a line lists the sites that it should get. */
public class Shapes {
    private final AtomicInteger count = new AtomicInteger();
    private volatile boolean flag;
    private long plain = 1;

    int switches(int n) {
        switch (count.addAndGet(n)) { // sync
            case 1: case 2: case 3:
                plain++; // sync
                break;
            default:
                return 7; // sync
        }
        switch (n * 1000) {
            case 1000: case 900000:
                return count.get(); // sync after
        }
        return 0;
    }

    String frames(double d) {
        for (int i = 0; i < 3; i += 300 - 299) {
            plain += i; // plain
        }
        return new String(flag ? "a" : "b") + d; // sync after
    }

    void monitors(List<Integer> list) {
        synchronized (this) { // sync
            list.add(1); // sync
        } // after
    }

    int handlers() {
        try {
            return 1 / count.getAndSet(0); // sync after
        } catch (ArithmeticException problem) {
            return problem.getStackTrace()[0].getLineNumber();
        }
    }

    boolean threads() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        Runnable body = () -> {
            frames(0); // sync
            done.countDown(); // sync after
        };
        new Thread(body).start(); // sync
        return done.await(20, TimeUnit.SECONDS); // sync 20s after
    }

    boolean keepsSignals() {
        Thread own = Thread.currentThread();
        LockSupport.unpark(own); // sync
        LockSupport.park(); // sync
        own.interrupt(); // sync
        return Thread.interrupted(); // sync after
    }

    long rereads() {
        if (plain > 0) {
            return plain; // plain
        }
        return 0;
    }

    void loop() {
        for (int i = 0; i < 10000; i++) {
            plain += i; // plain
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Pause.start(args[0], args[1], 100);
        }
        Shapes s = new Shapes();
        s.monitors(new ArrayList<>());
        s.loop();
        System.out.println(s.switches(1) + " " + s.switches(1) + s.switches(9) + s.handlers() + s.handlers() + s.threads() + s.frames(1) + s.keepsSignals() + s.rereads());
    }
}
