package bprof;

import java.util.StringTokenizer;

/**
 * Counts the bytecodes between two points of a program, in the manner of Android's
 * Debug.InstructionCount.
 *
 * <pre>
 * InstructionCount count = new InstructionCount();
 * count.resetAndStart();
 * work();
 * if (count.collect()) {
 *     assertTrue(count.threadTotal() &lt; 10000);
 * }
 * </pre>
 *
 * <p>Instances do not affect each other or the profile. One instance is for one thread.
 */
public final class InstructionCount {
    /** The length of the tables by opcode. */
    public static final int OPCODES = 256;

    private static final int INVOKEVIRTUAL = 182;
    private static final int INVOKEDYNAMIC = 186;

    // The agent fills in a table for all threads, one for the caller, and a number that changes
    // with each stop or reset of the profile.
    private static final int GLOBAL = 0;
    private static final int THREAD = OPCODES;
    private static final int ORIGIN = 2 * OPCODES;

    private static volatile String[] names;

    private final long[] baseline = new long[ORIGIN + 1];
    private final long[] counts = new long[ORIGIN + 1];
    private Thread owner;

    /**
     * Begins a count, and starts the agent if it is not measuring. Returns false if nothing can be
     * counted; {@link Profiler#lastError} then says why.
     */
    public boolean resetAndStart() {
        // Whatever makes the VM load a class comes before the baseline.
        Thread caller = Thread.currentThread();
        clear();
        owner = Agent.ask(Agent.BEGIN_COUNT, null, baseline) ? caller : null;
        return owner != null;
    }

    /**
     * Takes the counts since {@link #resetAndStart}. It can be called again for a later figure. If
     * it returns false, all counts are zero.
     */
    public boolean collect() {
        boolean counted = Agent.ask(Agent.COUNT, null, counts) && isComparable();
        for (int i = 0; i < ORIGIN; i++) {
            counts[i] = counted ? counts[i] - baseline[i] : 0;
        }
        return counted;
    }

    private boolean isComparable() {
        if (owner != Thread.currentThread()) {
            return Agent.fail("this thread has not called resetAndStart");
        }
        return counts[ORIGIN] == baseline[ORIGIN]
            || Agent.fail("the profile was stopped or reset meanwhile");
    }

    private void clear() {
        for (int i = 0; i < ORIGIN; i++) {
            counts[i] = 0;
        }
    }

    /** Returns the instructions that all threads executed. */
    public long globalTotal() {
        return sum(GLOBAL, GLOBAL + OPCODES - 1);
    }

    /** Returns how many of those were invoke instructions. */
    public long globalMethodInvocations() {
        return sum(GLOBAL + INVOKEVIRTUAL, GLOBAL + INVOKEDYNAMIC);
    }

    /** Returns a copy of all threads' counts, indexed by opcode. */
    public long[] globalCounts() {
        return table(GLOBAL);
    }

    /** Returns all threads' count of an opcode, such as "iadd". */
    public long globalCount(String opcode) {
        return count(GLOBAL, opcode);
    }

    /** Returns the instructions that the counting thread executed. */
    public long threadTotal() {
        return sum(THREAD, THREAD + OPCODES - 1);
    }

    /** Returns how many of those were invoke instructions. */
    public long threadMethodInvocations() {
        return sum(THREAD + INVOKEVIRTUAL, THREAD + INVOKEDYNAMIC);
    }

    /** Returns a copy of the counting thread's counts, indexed by opcode. */
    public long[] threadCounts() {
        return table(THREAD);
    }

    /** Returns the counting thread's count of an opcode, such as "iadd". */
    public long threadCount(String opcode) {
        return count(THREAD, opcode);
    }

    /** Returns an opcode's name, or null if there is no such opcode or no agent. */
    public static String opcodeName(int opcode) {
        String[] known = names();
        return known == null || opcode < 0 || opcode >= OPCODES ? null : known[opcode];
    }

    private static String[] names() {
        String text = names == null ? Agent.opcodeNames() : null;
        if (text != null) {
            String[] known = new String[OPCODES];
            StringTokenizer words = new StringTokenizer(text);
            for (int i = 0; words.hasMoreTokens(); i++) {
                known[i] = words.nextToken();
            }
            names = known;
        }
        return names;
    }

    /** A misspelt name must not pass for a count of zero. */
    private long count(int table, String opcode) {
        String[] known = names();
        if (known == null) {
            return 0;
        }
        for (int i = 0; i < OPCODES; i++) {
            if (opcode.equals(known[i])) {
                return counts[table + i];
            }
        }
        throw new IllegalArgumentException("no such opcode: ".concat(opcode));
    }

    private long sum(int first, int last) {
        long sum = 0;
        for (int i = first; i <= last; i++) {
            sum += counts[i];
        }
        return sum;
    }

    private long[] table(int start) {
        long[] table = new long[OPCODES];
        System.arraycopy(counts, start, table, 0, OPCODES);
        return table;
    }
}
