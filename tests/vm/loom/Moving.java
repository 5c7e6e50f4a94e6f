import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Runs args[0] virtual threads of two kinds that give up their carriers deep in a stack, and leaves
 * as many parked. args[1] is the library of Natives.
 */
public final class Moving {
    private static final CountDownLatch NEVER = new CountDownLatch(1);

    private Moving() {
    }

    static int before(int n) {
        return n + 1;
    }

    static int after(int n) {
        return Natives.echoInt(n);
    }

    static void pause(int how) {
        before(how);
        try {
            if (how == 0) {
                Thread.yield();
            } else if (how == 1) {
                Thread.sleep(2);
            } else if (how == 2) {
                Object lock = new Object();
                synchronized (lock) {
                    lock.wait(1);
                }
            } else {
                NEVER.await();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        after(how);
    }

    static void nap() {
        pause(1);
    }

    static void first() {
        pause(0);
        nap();
        pause(2);
    }

    static void failing() {
        nap();
        throw new IllegalStateException();
    }

    static void second() {
        try {
            failing();
        } catch (IllegalStateException e) {
            pause(0);
        }
    }

    static void parked() {
        pause(3);
    }

    public static void main(String[] args) throws InterruptedException {
        System.load(args[1]);
        int count = Integer.parseInt(args[0]);
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                executor.execute(Moving::first);
                executor.execute(Moving::second);
            }
        }
        for (int i = 0; i < count; i++) {
            Thread thread = Thread.startVirtualThread(Moving::parked);
            while (thread.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
        System.out.println("done");
    }
}
