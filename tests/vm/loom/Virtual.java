import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Starts args[1] virtual threads that do what args[0] says. */
public final class Virtual {
    static Object unfinished;
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final CountDownLatch NEVER = new CountDownLatch(1);
    private static int sum;

    private Virtual() {
    }

    private static int brief(int n) {
        return n % 4 == 0 ? 1 : 2;
    }

    /** Gives up its carrier in several ways, in the middle of a loop. */
    private static void moving() {
        for (int i = 0; i < 10; i++) {
            LOCK.lock();
            try {
                Thread.yield();
                sum += brief(i);
            } finally {
                LOCK.unlock();
            }
            try {
                Thread.sleep(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static void parked(int depth) {
        for (int i = 0; i < 3; i++) {
            brief(i);
        }
        if (depth > 0) {
            parked(depth - 1);
        }
        try {
            NEVER.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static void running() {
        while (true) {
            brief(1);
            Thread.yield();
        }
    }

    private static void finishAll(int count, Runnable task) {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                executor.execute(task);
            }
        }
    }

    private static void abandonAll(int count, Runnable task, boolean parks) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(Thread.startVirtualThread(task));
        }
        Thread.sleep(300);
        while (parks && threads.stream().anyMatch(t -> t.getState() != Thread.State.WAITING)) {
            Thread.sleep(10);
        }
    }

    /** An object as it is before its constructor has done anything. */
    static Object allocate(Class<?> type) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        java.lang.reflect.Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return unsafe.getMethod("allocateInstance", Class.class).invoke(instance.get(null), type);
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "brief" -> finishAll(count, () -> brief(0));
            case "moving" -> finishAll(count, Virtual::moving);
            case "parked" -> abandonAll(count, () -> parked(2), true);
            case "running" -> abandonAll(count, Virtual::running, false);
            case "spinning" -> abandonAll(count, Busy::calling, false);
            case "unfinished" -> {
                unfinished = allocate(Class.forName("java.lang.VirtualThread"));
                finishAll(count, () -> brief(0));
            }
            default -> {
                abandonAll(count, () -> parked(2), true);
                Thread.startVirtualThread(() -> System.exit(brief(0))).join();
            }
        }
        System.out.println(sum);
    }
}
