import java.util.ArrayList;
import java.util.List;

/** Virtual threads that change carriers in the middle of a recursion and of a try block. */
public class Parking {
    static int descend(int depth) {
        if (depth == 0) {
            Thread.yield();
            throw new IllegalStateException();
        }
        try {
            return descend(depth - 1) + 1;
        } catch (IllegalStateException e) {
            Thread.yield();
            return 0;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 1; i <= 6; i++) {
            int depth = i;
            threads.add(Thread.ofVirtual().start(() -> {
                for (int round = 0; round < 5; round++) {
                    descend(depth);
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
