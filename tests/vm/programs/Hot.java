import java.lang.management.ManagementFactory;

/** Code that the JIT treats in particular ways. Prints how much a loop allocated once compiled. */
public final class Hot {
    private static final Object LOCK = new Object();
    private static long sum;

    static final class Point {
        private final int x;
        private final int y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        int distance() {
            return (x < 0 ? -x : x) + (y < 0 ? -y : y);
        }
    }

    private Hot() {
    }

    private static int temporaries() {
        int total = 0;
        for (int i = -500; i < 500; i++) {
            total += new Point(i, -i).distance();
        }
        return total;
    }

    private static long longLoop(int[] values) {
        long total = 0;
        for (int i = 0; i < 300000; i++) {
            total += values[i & 7] + i;
        }
        return total;
    }

    private static void longLoopUnderLock() {
        synchronized (LOCK) {
            for (int i = 0; i < 300000; i++) {
                sum += i % 3 == 0 ? 1 : 2;
            }
        }
    }

    private static void locksInLongLoop() {
        for (int i = 0; i < 300000; i++) {
            synchronized (LOCK) {
                if (i % 5 == 0) {
                    continue;
                }
                sum++;
            }
        }
    }

    private static long allocated() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
                .getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    public static void main(String[] args) {
        sum += longLoop(new int[8]);
        longLoopUnderLock();
        locksInLongLoop();
        long before = 0;
        for (int i = 0; i < 6000; i++) {
            before = i == 5000 ? allocated() : before;
            sum += temporaries();
        }
        System.out.println("allocated " + (allocated() - before));
    }
}
