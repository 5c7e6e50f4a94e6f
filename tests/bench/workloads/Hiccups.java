import java.util.concurrent.atomic.AtomicLong;

/**
 * Hiccups CLASS: repeats a workload until its input ends. It answers each line with the nanoseconds
 * of the longest pause and of the best iteration since the line before, or 0 if none has ended.
 */
public final class Hiccups {
    private static final AtomicLong PAUSE = new AtomicLong();
    private static final AtomicLong BEST = new AtomicLong();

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
        repeat(workload::run, ns -> BEST.updateAndGet(best -> best == 0 || ns < best ? ns : best));
        repeat(() -> Thread.sleep(1), ns -> PAUSE.accumulateAndGet(ns, Math::max));
        while (System.in.read() >= 0) {
            System.out.println(PAUSE.getAndSet(0) + " " + BEST.getAndSet(0));
        }
        Runtime.getRuntime().halt(0); // shutdown hooks would trip the workload up
    }
}
