/** Runner CLASS ITERATIONS: prints each iteration's nanoseconds, then the checksum. */
public final class Runner {
    public static void main(String[] args) throws Exception {
        Workload workload =
            (Workload) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        int iterations = Integer.parseInt(args[1]);
        long first = 0;
        for (int i = 0; i < iterations; i++) {
            long start = System.nanoTime();
            long checksum = workload.run();
            long elapsed = System.nanoTime() - start;
            if (i == 0) {
                first = checksum;
            } else if (checksum != first) {
                throw new AssertionError("iteration " + i + " gave another result");
            }
            System.out.println("iteration " + elapsed);
        }
        System.out.println("checksum " + first);
    }
}
