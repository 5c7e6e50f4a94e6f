import java.util.ArrayList;
import java.util.List;

/** Virtual threads that work deep in their stacks, between sleeps. Takes threads and turns. */
public final class Hopping {
    private static volatile long sink;

    private Hopping() {
    }

    static void work(int trips) {
        long x = sink;
        for (int i = 0; i < trips; i++) {
            x = x * 6364136223846793005L + (x >>> 7);
        }
        sink = x;
    }

    static void inner(int depth, int turns) throws InterruptedException {
        if (depth > 0) {
            inner(depth - 1, turns);
            return;
        }
        for (int i = 0; i < turns; i++) {
            Thread.sleep(1);
            work(turns < 10 ? 100 : 10000000);
            Thread.yield();
        }
    }

    static void outer(int turns) {
        try {
            inner(20, turns);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            threads.add(Thread.startVirtualThread(() -> outer(Integer.parseInt(args[1]))));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("done");
    }
}
