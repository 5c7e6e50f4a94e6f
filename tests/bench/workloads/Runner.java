/**
 * Runner CLASS ITERATIONS: prints each iteration's nanoseconds, then the checksum. From the third
 * on, none starts later than bench.millis after the first.
 */
public final class Runner {
    public static void main(String[] args) throws Exception {
        Workload workload =
            (Workload) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        int iterations = Integer.parseInt(args[1]);
        long first = 0;
        long limit = Long.getLong("bench.millis", Integer.MAX_VALUE) * 1_000_000;
        long began = System.nanoTime();
        System.out.println("began " + began);
        for (int i = 0; i < iterations && (i < 2 || System.nanoTime() - began < limit); i++) {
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
