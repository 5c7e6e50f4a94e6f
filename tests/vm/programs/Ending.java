import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Ends from deep in a stack, in the way that args[0] names, while other threads are blocked. */
public final class Ending {
    private static final Object HELD = new Object();
    private static final CountDownLatch STARTED = new CountDownLatch(4);
    private static int sum;

    static class Base {
        Base(Runnable last, int depth) {
            descend(last, depth);
            sum++;
        }
    }

    static final class Derived extends Base {
        Derived(Runnable last, int depth) {
            super(last, depth % 2 == 0 ? descend(last, depth) : depth);
            sum++;
        }
    }

    static final class Initialiser {
        static final int VALUE = descend(() -> System.exit(3), 9);
    }

    private Ending() {
    }

    /** Leaves frames open in loops, in constructors, under a finally and under a lock. */
    private static int descend(Runnable last, int depth) {
        if (depth == 0) {
            last.run();
            return 0;
        }
        for (int i = 0; i < 5; i++) {
            for (int j = 0; j < depth; j++) {
                sum += j;
            }
            if (i < 3) {
                continue;
            } else if (depth % 3 == 0) {
                return new Derived(last, depth - 1) == HELD ? 1 : 0;
            }
            try {
                synchronized (last) {
                    return descend(last, depth - 1);
                }
            } finally {
                sum++;
            }
        }
        return 0;
    }

    private static Thread daemon(Runnable last) {
        Thread thread = new Thread(() -> descend(last, 7));
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void block(int how) {
        STARTED.countDown();
        try {
            if (how == 0) {
                Thread.sleep(Long.MAX_VALUE);
            } else if (how == 1) {
                new CountDownLatch(1).await();
            } else if (how == 2) {
                Thread.currentThread().join();
            }
            synchronized (HELD) {
                sum++;
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static void end(String how) {
        switch (how) {
            case "exit": System.exit(3); break;
            case "halt": Runtime.getRuntime().halt(4); break;
            case "throw": throw new IllegalStateException("the end");
            case "initialiser": sum += Initialiser.VALUE; break;
            case "wait": Waiting.announceAndSleep(); break;
            default:
        }
    }

    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Waiting.holdForEver(HELD);
        for (int i = 0; i < 4; i++) {
            int how = i;
            Waiting.untilBlocked(daemon(() -> block(how)), STARTED, 3 - i);
        }
        descend(() -> end(args[0]), 20);
    }
}

/** Code whose counts depend on timing, kept apart so that tests can leave it out. */
final class Waiting {
    private Waiting() {
    }

    static void untilBlocked(Thread thread, CountDownLatch latch, int count) {
        while (latch.getCount() > count || thread.getState() == Thread.State.RUNNABLE) {
            LockSupport.parkNanos(1000000);
        }
    }

    static void holdForEver(Object lock) {
        CountDownLatch held = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (lock) {
                held.countDown();
                sleep();
            }
        });
        holder.setDaemon(true);
        holder.start();
        untilBlocked(holder, held, 0);
    }

    static void announceAndSleep() {
        System.out.println("ready");
        sleep();
    }

    static void sleep() {
        while (true) {
            LockSupport.park();
        }
    }
}
