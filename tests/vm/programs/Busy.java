import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Ends with status 5 while daemon threads are in full flight. With args, waits for stdin first. */
public final class Busy {
    private static final RuntimeException SHARED = new IllegalStateException();
    private static final int[] CELLS = new int[1000];
    private static volatile int sum;

    private Busy() {
    }

    private static int first(int n) {
        return n * 3 + 1;
    }

    private static int second(int n) {
        return n * 5 + 2;
    }

    private static void fail() {
        throw SHARED;
    }

    static void calling() {
        for (int n = 0; true; n++) {
            sum = first(n) + second(n);
        }
    }

    static void throwing() {
        while (true) {
            try {
                fail();
            } catch (IllegalStateException e) {
                sum = 1;
            }
        }
    }

    static void filling() {
        while (true) {
            for (int i = 0; i < 1000; i++) {
                CELLS[i] += i;
            }
        }
    }

    static void spinning() {
        while (true) {
            sum = sum * 3 + 1;
        }
    }

    static void spawning() {
        while (true) {
            Thread child = new Thread(() -> sum++);
            child.start();
            try {
                child.join();
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Runnable[] tasks = {Busy::calling, Busy::throwing, Busy::spawning, Busy::filling,
            Busy::spinning};
        // Zero cannot stop a loop that makes no call, and so would never exit.
        if (System.getProperty("java.vm.name").contains("Zero")) {
            tasks = Arrays.copyOf(tasks, 3);
        }
        CountDownLatch started = new CountDownLatch(tasks.length);
        for (Runnable task : tasks) {
            Thread thread = new Thread(() -> {
                started.countDown();
                task.run();
            });
            thread.setDaemon(true);
            thread.start();
        }
        started.await();
        Thread.sleep(300);
        if (args.length > 0) {
            System.out.println("ready");
            System.in.read();
        }
        new Thread(() -> System.exit(5)).start();
        System.exit(5);
    }
}
