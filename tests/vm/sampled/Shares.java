import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Many tiny calls and a few long ones, in turns. Prints the CPU nanoseconds of each part. */
public final class Shares {
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    private static final Step[] STEPS = {x -> x + 1, x -> x ^ 5, x -> x * 3, x -> x - 7};
    private static volatile long sink;

    interface Step {
        long apply(long x);
    }

    private Shares() {
    }

    static long mix(long x) {
        return (x & 8) == 0 ? x + 3 : x >> 1;
    }

    static long inlined(long start) {
        long x = start;
        for (int i = 0; i < 2000000; i++) {
            x = mix(x + i);
        }
        return x;
    }

    static long dispatched(long start) {
        long x = start;
        for (int i = 0; i < 1000000; i++) {
            x = STEPS[i & 3].apply(x);
        }
        return x;
    }

    static long lengthy(long start) {
        long x = start;
        for (int i = 0; i < 5000000; i++) {
            x = x * 6364136223846793005L + (x >>> 7); // the hot line
        }
        return x;
    }

    public static void main(String[] args) {
        long[] ns = new long[3];
        for (int turn = 0; ns[0] + ns[1] + ns[2] < Long.parseLong(args[0]) * 1000000; turn++) {
            long before = CLOCK.getCurrentThreadCpuTime();
            int part = turn % 3;
            for (int i = 0; i < 4 + turn % 7; i++) { // long, and out of step with the kernel's tick
                sink = part == 0 ? inlined(i) : part == 1 ? dispatched(i) : lengthy(i);
            }
            ns[part] += CLOCK.getCurrentThreadCpuTime() - before;
        }
        System.out.println("inlined " + ns[0] + "\ndispatched " + ns[1] + "\nlengthy " + ns[2]);
    }
}
