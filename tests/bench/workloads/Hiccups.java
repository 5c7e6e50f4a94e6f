import java.util.concurrent.atomic.AtomicLong;

/**
 * Hiccups CLASS: repeats a workload until its input ends. It answers each line with the nanoseconds
 * of the longest pause and of the best iteration since the line before.
 */
public final class Hiccups {
    private static final AtomicLong PAUSE = new AtomicLong();
    private static final AtomicLong BEST = new AtomicLong(Long.MAX_VALUE);

    private interface Step {
        void take() throws Exception;
    }

    private static void repeat(Step step, java.util.function.LongConsumer timed) {
        Thread thread = new Thread(() -> {
            try {
                for (long before = System.nanoTime(); ;) {
                    step.take();
                    long now = System.nanoTime();
                    timed.accept(now - before);
                    before = now;
                }
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        Workload workload =
            (Workload) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        repeat(workload::run, ns -> BEST.accumulateAndGet(ns, Math::min));
        repeat(() -> Thread.sleep(1), ns -> PAUSE.accumulateAndGet(ns, Math::max));
        while (System.in.read() >= 0) {
            System.out.println(PAUSE.getAndSet(0) + " " + BEST.getAndSet(Long.MAX_VALUE));
        }
    }
}
