import bprof.Profiler;

/** The program behind kept-v1.hprof: it sets marks, allocates, collects and waits for a monitor. */
public class Kept {
    static final Object[] LIVE = new Object[10];
    static volatile long sink;

    static void allocate() {
        for (int i = 0; i < 1000; i++) {
            LIVE[i % LIVE.length] = new long[16];
        }
    }

    static synchronized void enter() {
        sink++;
    }

    static synchronized Thread hold() throws InterruptedException {
        Thread waiter = new Thread(Kept::enter, "waiter");
        waiter.start();
        while (waiter.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        Thread.sleep(20);
        return waiter;
    }

    static void spin() {
        for (int i = 0; i < 30_000_000; i++) {
            sink += i;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Profiler.mark("allocating");
        allocate();
        System.gc();
        Profiler.mark("waiting");
        hold().join();
        spin();
    }
}
