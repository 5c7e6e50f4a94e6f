package bprof;

import java.io.UnsupportedEncodingException;

/**
 * The way to the agent.
 *
 * <p>This package runs on Java 1.4 and CDC, so it has no string concatenation, boxing, generics or
 * class literals. It also calls as little of the library as it can, since that would be counted.
 */
final class Agent {
    // As in agent/control/api.c.
    static final int PING = 0;
    static final int START = 1;
    static final int STOP = 2;
    static final int RESET = 3;
    static final int DUMP = 4;
    static final int MARK = 5;
    static final int BEGIN_COUNT = 6;
    static final int COUNT = 7;
    static final int OPCODE_NAMES = 8;

    private static final byte[] ABSENT = {};
    private static volatile byte[] lastError;

    private Agent() {
    }

    /** There is only one, because the VM runs Java to link each. */
    private static native byte[] call(int call, String text, long[] counts);

    /** A missing agent is looked for each time: it may have been attached meanwhile. */
    private static byte[] answer(int call, String text, long[] counts) {
        try {
            return call(call, text, counts);
        } catch (UnsatisfiedLinkError absent) {
            return ABSENT;
        }
    }

    static boolean ask(int call, String text, long[] counts) {
        byte[] error = answer(call, text, counts);
        if (error != null) {
            lastError = error;
        }
        return error == null;
    }

    static boolean fail(String reason) {
        lastError = reason.getBytes();
        return false;
    }

    /** Returns the names with a space after each, or null without the agent. */
    static String opcodeNames() {
        byte[] names = answer(OPCODE_NAMES, null, null);
        return names == ABSENT ? null : decode(names);
    }

    static String lastError() {
        byte[] error = lastError;
        if (error == ABSENT) {
            return "bprof is unavailable: this VM has not loaded the agent";
        }
        return error == null ? null : decode(error);
    }

    private static String decode(byte[] text) {
        try {
            return new String(text, "UTF-8");
        } catch (UnsupportedEncodingException never) {
            return new String(text);
        }
    }
}
