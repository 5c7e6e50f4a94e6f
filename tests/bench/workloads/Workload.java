/** A piece of work that is the same each time. Its constructor does the set-up. */
interface Workload {
    /** Does the work once, and returns a checksum of the results. */
    long run() throws Exception;
}
