/** A piece of work that is the same each time. Its constructor does the set-up. */
interface Workload {
    /** Does the work once, and returns a checksum of the results. */
    long run() throws Exception;

    /** A size, divided by bench.divisor, which makes little work for the slowest tools. */
    static int scaled(int size) {
        return Math.max(1, size / Integer.getInteger("bench.divisor", 1));
    }
}
