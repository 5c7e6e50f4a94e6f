import java.io.DataInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntUnaryOperator;

/** Puppet's verbs for the soak: four kinds of work at a steady pace, each with its own books. */
public class Churn {
    private static final int STEADY = 0;
    private static final int PLATFORM = 1;
    private static final int VIRTUAL = 2;
    private static final int PLUGIN = 3;
    private static final int STEADY_BATCH = 20000;

    private static final AtomicLongArray BEGUN = new AtomicLongArray(4);
    private static final AtomicLongArray DONE = new AtomicLongArray(4);
    private static final ReentrantReadWriteLock GATE = new ReentrantReadWriteLock(true);
    private static int sink;

    /** Each of its instances has a class loader of its own. */
    public static final class Plugin implements IntUnaryOperator {
        public int applyAsInt(int n) {
            return n * 31 + 7;
        }
    }

    private static final class Loader extends ClassLoader {
        IntUnaryOperator plugin(byte[] bytes) throws ReflectiveOperationException {
            return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length)
                .getConstructor().newInstance();
        }
    }

    private interface Batch {
        void run(int size) throws Exception;
    }

    // The soak checks every instruction of these three and of Plugin, so they have no branch.
    static int steady(int n) {
        return (n ^ n >>> 3) * 5;
    }

    static int platform(int n) {
        return Integer.toString(n).hashCode() + fail(n);
    }

    static int virtual(int n) {
        LockSupport.parkNanos(n % 3 * 1_000_000L);
        Thread.yield();
        return n + 1;
    }

    private static int fail(int n) {
        try {
            return Integer.parseInt("x" + n);
        } catch (NumberFormatException e) {
            return 1;
        }
    }

    private static void spin(int size) {
        for (int i = 0; i < size; i++) {
            sink += steady(i);
        }
    }

    private static void fork(ThreadFactory factory, int size, IntUnaryOperator work)
            throws InterruptedException {
        Thread[] threads = new Thread[size];
        for (int i = 0; i < size; i++) {
            int n = i;
            threads[i] = factory.newThread(() -> sink += work.applyAsInt(n));
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void plug(byte[] bytes, int size) throws ReflectiveOperationException {
        for (int i = 0; i < size; i++) {
            sink += new Loader().plugin(bytes).applyAsInt(i);
        }
    }

    /** Time that is lost in a pause is made up for. */
    private static void pace(int kind, long perSecond, int size, Batch batch) throws Exception {
        Lock running = GATE.readLock();
        for (long began = System.nanoTime(); ;) {
            running.lock();
            BEGUN.addAndGet(kind, size);
            batch.run(size);
            long done = DONE.addAndGet(kind, size);
            running.unlock();
            LockSupport.parkNanos(began + (long) (done * 1e9 / perSecond) - System.nanoTime());
        }
    }

    private static void keepUp(int kind, long perSecond, int size, Batch batch) {
        Thread thread = new Thread(() -> {
            try {
                pace(kind, perSecond, size, batch);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private static byte[] pluginBytes() throws IOException {
        try (DataInputStream in =
                new DataInputStream(Churn.class.getResourceAsStream("Churn$Plugin.class"))) {
            byte[] bytes = new byte[in.available()];
            in.readFully(bytes);
            return bytes;
        }
    }

    /** The argument is the number of virtual threads in a second, or 0 before JDK 21. */
    public static String begin(String argument) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        byte[] bytes = pluginBytes();
        keepUp(STEADY, 100 * STEADY_BATCH, STEADY_BATCH, Churn::spin);
        keepUp(PLATFORM, 100, 10, size -> fork(Thread::new, size, Churn::platform));
        keepUp(PLUGIN, 100, 10, size -> plug(bytes, size));
        if (!argument.equals("0")) {
            ThreadFactory factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                .getMethod("factory").invoke(Thread.class.getMethod("ofVirtual").invoke(null));
            keepUp(VIRTUAL, Long.parseLong(argument), 250,
                size -> fork(factory, size, Churn::virtual));
        }
        return "ok";
    }

    /** Returns once all calls that have begun are done. */
    public static String pause(String unused) {
        GATE.writeLock().lock();
        return "ok";
    }

    public static String resume(String unused) {
        GATE.writeLock().unlock();
        return "ok";
    }

    public static String begun(String unused) {
        return BEGUN.toString();
    }

    public static String done(String unused) {
        return DONE.toString();
    }

    /** The VM's memory for classes and compiled code. */
    public static long code(String unused) {
        return ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getCommitted();
    }

    public static long unloaded(String unused) {
        System.gc();
        return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
    }
}
