import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import bprof.Profiler;

/** Programs for heap=sites, chosen by the first argument. */
public final class Scenes {
    static volatile Object sink;
    static final List<Object> KEPT = new ArrayList<>();

    static final class Node {
        final Node next;

        Node(Node next) {
            this.next = next;
        }
    }

    static final class Mortal {
        static final CountDownLatch FINALIZED = new CountDownLatch(1);

        @Override
        protected void finalize() {
            System.out.println("finalized");
            FINALIZED.countDown();
        }
    }

    private Scenes() {
    }

    static void mixture(int i, Object[] objects, long[] longs) {
        long wide = i;
        sink = new Node(null);
        sink = new byte[i % 50];
        sink = new long[i % 7];
        sink = new Node[i % 11];
        sink = new char[5];
        sink = new int[2][i % 5];
        sink = (LongSupplier) () -> wide + i + objects.length;
        sink = (Runnable) () -> sink = longs;
        sink = Arrays.copyOf(objects, i % 9);
        sink = Arrays.copyOfRange(objects, 1, 3);
        sink = Arrays.copyOf(longs, i % 9);
        sink = longs.clone();
        sink = objects.clone();
    }

    static void measured(int rounds, Object[] objects, long[] longs) {
        for (int i = 0; i < rounds; i++) {
            mixture(i, objects, longs);
        }
    }

    /** Prints what the VM itself says that the rounds allocate. */
    static void bytes(int rounds) {
        com.sun.management.ThreadMXBean threads =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId();
        Object[] objects = new String[4];
        long[] longs = new long[3];
        mixture(0, objects, longs);
        threads.getThreadAllocatedBytes(id);
        long first = threads.getThreadAllocatedBytes(id);
        long second = threads.getThreadAllocatedBytes(id);
        measured(rounds, objects, longs);
        long third = threads.getThreadAllocatedBytes(id);
        System.out.println(third - second - (second - first));
    }

    static Node chain(int length) {
        Node head = null;
        for (int i = 0; i < length; i++) {
            head = new Node(head);
        }
        return head;
    }

    static void left() {
        KEPT.add(chain(3));
    }

    static void right() {
        sink = chain(5);
        sink = null;
    }

    static void crowd(int kept, int dropped) throws InterruptedException {
        Thread[] threads = new Thread[4];
        for (int t = 0; t < threads.length; t++) {
            threads[t] = new Thread(() -> {
                Node head = chain(kept);
                for (int i = 0; i < dropped; i++) {
                    sink = chain(1);
                }
                synchronized (KEPT) {
                    KEPT.add(head);
                    sink = null;
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** Each thread takes another name between its allocations. The last lives until the exit. */
    static void renamed() throws InterruptedException {
        for (int t = 1; t <= 3; t++) {
            int length = t;
            Thread thread = new Thread(() -> {
                chain(length);
                Thread.currentThread().setName("worker " + length);
                chain(length);
                if (length == 3) {
                    System.exit(0);
                }
            });
            thread.start();
            thread.join();
        }
    }

    static void hop() {
        Node head = chain(2);
        Thread.yield();
        chain(5);
        synchronized (KEPT) {
            KEPT.add(head);
        }
    }

    static void virtual(int threads) throws Exception {
        ExecutorService pool = (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int t = 0; t < threads; t++) {
            pool.execute(() -> {
                chain(1);
                hop();
            });
        }
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.HOURS);
    }

    static void references() throws InterruptedException {
        WeakReference<Object> weak = new WeakReference<>(new Node(null));
        sink = new Mortal();
        sink = null;
        System.gc();
        Mortal.FINALIZED.await();
        System.out.println(weak.get());
        try {
            sink = new long[1 << 28];
        } catch (OutOfMemoryError e) {
            System.out.println("no memory");
        }
        sink = new Mortal();
        sink = null;
    }

    static void check(boolean done) {
        if (!done) {
            throw new IllegalStateException(Profiler.lastError());
        }
    }

    static void phase(int length) {
        KEPT.add(chain(length));
        sink = new long[length];
    }

    static void sessions(String options) {
        phase(1);
        check(Profiler.start(options));
        phase(10);
        check(Profiler.dump("first.hprof"));
        check(Profiler.stop());
        phase(100);
        check(Profiler.start());
        phase(1000);
        check(Profiler.dump("second.hprof"));
        check(Profiler.reset());
        phase(10000);
        check(Profiler.stop());
        KEPT.clear();
        check(Profiler.dump("third.hprof"));
    }

    static void unloaded(String folder) throws Exception {
        URL[] path = {new java.io.File(folder).toURI().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            loader.loadClass("Sites").getMethod("main", String[].class).invoke(null, (Object) null);
        }
    }

    /** For Puppet. */
    public static String play(String scene) throws Exception {
        if (scene.equals("locks")) {
            Locks.main(new String[] {"plain"});
        } else {
            main(scene.split(" "));
        }
        return "ok";
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "bytes":
                bytes(Integer.parseInt(args[1]));
                break;
            case "paths":
                left();
                right();
                right();
                break;
            case "crowd":
                crowd(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
                break;
            case "renamed":
                renamed();
                break;
            case "virtual":
                virtual(Integer.parseInt(args[1]));
                break;
            case "references":
                references();
                break;
            case "sessions":
                sessions(args[1]);
                break;
            default:
                unloaded(args[1]);
                System.gc();
        }
    }
}
