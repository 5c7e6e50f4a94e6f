package java.lang;

/** Lets a JDK that crw-jar has rewritten start without the agent. It keeps no count. */
public final class Bprof {
    private static long[] shared;

    private Bprof() {
    }

    public static void add(int slot, long amount) {
    }

    public static long[] counters(int method) {
        if (shared == null) {
            shared = new long[1 << 17];
        }
        return shared;
    }
}
