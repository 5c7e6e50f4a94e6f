import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Uses a given amount of CPU time, however busy the machine is. */
public final class Work {
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    private static volatile long sink;

    private Work() {
    }

    public static long cpuNanos() {
        return CLOCK.getCurrentThreadCpuTime();
    }

    public static void spin(int trips) {
        long x = sink;
        for (int i = 0; i < trips; i++) { // the loop
            x = x * 6364136223846793005L + (x >>> 7); // the loop
        }
        sink = x;
    }

    public static void burn(double millis) {
        for (long end = cpuNanos() + (long) (millis * 1e6); cpuNanos() < end;) {
            spin(50000); // the call
        }
    }
}
