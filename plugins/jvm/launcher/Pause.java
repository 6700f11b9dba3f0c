package repro.launcher;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/** The runtime of delay, which rewritten classes call. It makes the pauses of a plan, and counts visits as plugins/delay.go lays down. */
public final class Pause {
    private static final int RECORDS = 1 << 14;
    private static final int RECORD_BYTES = 16;
    private static final long MILLISECOND = 1_000_000;
    private static final Object LOCK = new Object();

    private static final class Site {
        final long key;
        final int record;
        int epoch;
        int visits;
        int pauses;
        int threads;
        /** The epoch in which it ignores visits. */
        int closed;

        Site(long key, int record) {
            this.key = key;
            this.record = record;
        }
    }

    /** Open addressing, by the key's own bits. It stays null in a JVM that has no plan, such as a test's child. */
    private static Site[] sites;
    private static int used;
    private static ByteBuffer records;
    private static String[] rounds = {};
    /** Four numbers for each pause: key, first visit, last visit, nanoseconds. */
    private static long[] plan = {};
    private static long allowance;
    private static int maxVisits;
    /** Counts tests. */
    private static int epoch;
    /** In the order of their arrival within a test. Later ones share the last bit. */
    private static final Thread[] THREADS = new Thread[15];

    private Pause() {
    }

    static void start(String pauses, String visitsFile, int most) throws IOException {
        rounds = pauses.split(",");
        try (RandomAccessFile file = new RandomAccessFile(visitsFile, "rw")) {
            file.setLength(0);
            records = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, RECORDS * RECORD_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        }
        maxVisits = most;
        sites = new Site[2 * RECORDS];
        beginRound(0);
        restart();
    }

    /** Takes up a round's own pauses, if it has any. */
    static void beginRound(int round) {
        if (round >= rounds.length) {
            return;
        }
        String[] words = rounds[round].split(" ");
        synchronized (LOCK) {
            allowance = Long.parseLong(words[0]);
            plan = new long[words.length - 1];
            for (int i = 0; i < plan.length; i++) {
                plan[i] = Long.parseLong(words[i + 1], i % 4 == 0 ? 16 : 10);
            }
        }
    }

    /** Makes visits count anew. That is done as a test ends, so that its set-up counts with it. */
    static void restart() {
        synchronized (LOCK) {
            epoch++;
            java.util.Arrays.fill(THREADS, null);
            THREADS[0] = Thread.currentThread();
        }
    }

    public static void at(long key) {
        if (sites == null) {
            return;
        }
        // Without the lock, a thread may miss that a site is there or closed, and only takes longer.
        Site site = sites[place(key)];
        if (site == null ? used < RECORDS : site.key != key || site.closed != epoch) {
            hold(visit(key));
        }
    }

    private static int place(long key) {
        int at = (int) key & (sites.length - 1);
        for (Site site; (site = sites[at]) != null && site.key != key; ) {
            at = (at + 1) & (sites.length - 1);
        }
        return at;
    }

    /** Counts a visit, and returns the nanoseconds of its pause. */
    private static long visit(long key) {
        synchronized (LOCK) {
            Site site = open(key);
            if (site == null) {
                return 0;
            }
            site.visits = site.epoch == epoch ? site.visits + 1 : 1;
            site.epoch = epoch;
            site.threads |= threadBit();
            long length = 0;
            boolean later = false;
            for (int i = 0; i < plan.length && allowance > 0; i += 4) {
                long last = plan[i + 2] == 0 ? Long.MAX_VALUE : plan[i + 2];
                if (plan[i] == key && site.visits <= last) {
                    later = true;
                    length = site.visits < plan[i + 1] ? length : Math.min(allowance, Math.max(length, plan[i + 3]));
                }
            }
            if (site.visits >= maxVisits && !later) {
                site.closed = epoch;
            }
            allowance -= length;
            site.pauses = Math.min(0xFFFF, site.pauses + Long.signum(length));
            records.putInt(site.record + 8, Math.max(site.visits, records.getInt(site.record + 8)));
            records.putInt(site.record + 12, site.pauses | site.threads << 16);
            return length;
        }
    }

    private static Site open(long key) {
        int at = place(key);
        if (sites[at] == null && used < RECORDS) {
            sites[at] = new Site(key, used++ * RECORD_BYTES);
            records.putLong(sites[at].record, key);
        }
        return sites[at];
    }

    private static int threadBit() {
        Thread own = Thread.currentThread();
        int i = 0;
        while (i < THREADS.length && THREADS[i] != null && THREADS[i] != own) {
            i++;
        }
        if (i < THREADS.length) {
            THREADS[i] = own;
        }
        return 1 << i;
    }

    /** Lets time pass, and takes from the thread neither an interrupt nor the permit that parking would. */
    private static void hold(long nanoseconds) {
        if (nanoseconds == 0) {
            return;
        }
        Thread own = Thread.currentThread();
        long end = System.nanoTime() + nanoseconds;
        boolean spins = overridesInterrupt(own);
        for (long left; (left = end - System.nanoTime()) > 0; ) {
            if (spins || left < MILLISECOND || own.isInterrupted()) {
                Thread.yield();
                continue;
            }
            try {
                Thread.sleep(left / MILLISECOND);
            } catch (InterruptedException meantForTheProgram) {
                own.interrupt();
            }
        }
    }

    /** Giving such a thread its interrupt back would run the program's own code a second time. */
    private static boolean overridesInterrupt(Thread thread) {
        try {
            return thread.getClass() != Thread.class && thread.getClass().getMethod("interrupt").getDeclaringClass().getClassLoader() != null;
        } catch (NoSuchMethodException | LinkageError unknown) {
            return true;
        }
    }
}
