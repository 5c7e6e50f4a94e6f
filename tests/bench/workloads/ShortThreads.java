import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** ShortThreads platform|virtual COUNT: runs that many threads, each with a small task. */
public final class ShortThreads {
    private static final LongAdder SUM = new LongAdder();

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        if (args[0].equals("virtual")) {
            runVirtual(count);
        } else {
            runOneByOne(count);
        }
        System.out.println("checksum " + SUM);
    }

    private static Runnable task(int number) {
        return () -> SUM.add(("task " + number).toUpperCase().hashCode());
    }

    private static void runOneByOne(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(task(i));
            thread.start();
            thread.join();
        }
    }

    private static void runVirtual(int count) throws Exception {
        // By reflection, so that the workloads compile for Java 8.
        ExecutorService executor = (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < count; i++) {
            executor.execute(task(i));
        }
        executor.shutdown();
        executor.awaitTermination(1, TimeUnit.HOURS);
    }
}
