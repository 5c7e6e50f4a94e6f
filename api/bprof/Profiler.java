package bprof;

/**
 * Lets a program control its own profile. No method throws: one that cannot do its work, as in a VM
 * without the agent, returns false, and {@link #lastError} says why.
 */
public final class Profiler {
    private Profiler() {
    }

    /** Returns whether this VM has loaded the agent. */
    public static boolean isAvailable() {
        return Agent.ask(Agent.PING, null, null);
    }

    /** Starts measuring, or goes on from where {@link #stop} left off. */
    public static boolean start() {
        return start(null);
    }

    /** Starts measuring with agent options such as "cpu=times". New options begin a new profile. */
    public static boolean start(String options) {
        return Agent.ask(Agent.START, options, null);
    }

    /** Restores the original classes, and keeps what was measured. */
    public static boolean stop() {
        return Agent.ask(Agent.STOP, null, null);
    }

    /** Forgets what was measured so far. */
    public static boolean reset() {
        return Agent.ask(Agent.RESET, null, null);
    }

    /** Saves the profile so far where the agent's options say. */
    public static boolean dump() {
        return dump(null);
    }

    /** Saves the profile so far in a file, whose name may hold %p, %t and %n. */
    public static boolean dump(String file) {
        return Agent.ask(Agent.DUMP, file, null);
    }

    /** Puts a named mark on the timeline, if the agent is measuring. */
    public static boolean mark(String name) {
        return Agent.ask(Agent.MARK, name, null);
    }

    /** Returns why the latest call of any thread that returned false did so, or null. */
    public static String lastError() {
        return Agent.lastError();
    }
}
