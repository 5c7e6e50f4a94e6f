import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Deoptimises, collects, unloads classes and overflows stacks, all at once. Takes the class folder
 * and a number of rounds, or none to unload just one class. */
public final class Storm {
    private static volatile Object sink;

    /** Loaded again and again. Each new copy undoes what the JIT had assumed. */
    public static final class Guest implements IntUnaryOperator {
        @Override
        public int applyAsInt(int trips) {
            int x = trips;
            for (int i = 0; i < trips; i++) {
                x = x * 31 + (x >>> 3);
            }
            return x;
        }
    }

    static final class Loader extends ClassLoader {
        IntUnaryOperator guest(String folder) throws IOException, ReflectiveOperationException {
            byte[] bytes = Files.readAllBytes(Paths.get(folder, "Storm$Guest.class"));
            Class<?> copy = defineClass("Storm$Guest", bytes, 0, bytes.length);
            return (IntUnaryOperator) copy.getConstructor().newInstance();
        }
    }

    private Storm() {
    }

    static WeakReference<Object> host(String folder, int calls, int trips) throws Exception {
        Loader loader = new Loader();
        IntUnaryOperator guest = loader.guest(folder);
        for (int i = 0; i < calls; i++) {
            sink = guest.applyAsInt(trips);
        }
        return new WeakReference<>(loader);
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static void overflow() {
        try {
            recurse(0);
        } catch (StackOverflowError e) {
            sink = e;
        }
    }

    static void churn() {
        List<Object> list = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            list.add(i % 7 == 0 ? new int[i % 300].clone()
                                : "x" + Math.sin(i) + System.nanoTime());
            try {
                sink = i % 100 == 0 ? (String) list.get(i / 2) : list.toArray(new Object[0]).length;
            } catch (ClassCastException e) {
                sink = e;
            }
        }
    }

    static Thread repeat(int rounds, Runnable task) {
        Thread thread = new Thread(() -> {
            for (int i = 0; i < rounds; i++) {
                task.run();
            }
        });
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 1) {
            WeakReference<Object> loader = host(args[0], 300, 1000000);
            for (int i = 0; i < 20 && loader.get() != null; i++) {
                System.gc();
            }
            System.gc();
            System.out.println(loader.get() == null ? "unloaded" : "still loaded");
            return;
        }
        int rounds = Integer.parseInt(args[1]);
        Thread[] others = {repeat(3 * rounds, Storm::overflow), repeat(rounds, Storm::churn)};
        for (int i = 0; i < rounds; i++) {
            host(args[0], 30000, 20);
            if (i % 5 == 0) {
                System.gc();
            }
        }
        for (Thread other : others) {
            other.join();
        }
        System.out.println("calm");
    }
}
