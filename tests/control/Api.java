import bprof.InstructionCount;
import bprof.Profiler;

/** Puppet's verbs for bprof.jar. */
public class Api {
    static final InstructionCount COUNT = new InstructionCount();

    static String told(boolean done) {
        return done ? "ok" : Profiler.lastError();
    }

    public static String available(String unused) {
        return told(Profiler.isAvailable());
    }

    public static String start(String options) {
        return told(options.length() == 0 ? Profiler.start() : Profiler.start(options));
    }

    public static String stop(String unused) {
        return told(Profiler.stop());
    }

    public static String reset(String unused) {
        return told(Profiler.reset());
    }

    public static String dump(String file) {
        return told(file.length() == 0 ? Profiler.dump() : Profiler.dump(file));
    }

    public static String mark(String name) {
        return told(Profiler.mark(name));
    }

    public static String begin(String unused) {
        return told(COUNT.resetAndStart());
    }

    public static String collect(String unused) {
        return told(COUNT.collect()) + " " + COUNT.globalTotal() + " " + COUNT.globalCount("iadd");
    }

    public static String misspell(String opcode) {
        try {
            return String.valueOf(COUNT.threadCount(opcode));
        } catch (IllegalArgumentException e) {
            return e.getMessage();
        }
    }

    /** Returns the thread's total, its invocations, and then each of its opcodes with a count. */
    public static String budget(String argument) {
        int calls = Integer.parseInt(argument);
        InstructionCount count = new InstructionCount();
        Puppet.work(0);
        count.resetAndStart();
        Puppet.work(calls);
        count.collect();
        String text = count.threadTotal() + " " + count.threadMethodInvocations();
        long[] table = count.threadCounts();
        for (int i = 0; i < table.length; i++) {
            text += table[i] == 0 ? "" : " " + InstructionCount.opcodeName(i) + "=" + table[i];
        }
        return text;
    }

    static Thread startVirtual(Runnable task) throws Exception {
        Class[] types = {Class.forName("java.lang.Runnable")};
        return (Thread) Class.forName("java.lang.Thread").getMethod("startVirtualThread", types)
            .invoke(null, new Object[] {task});
    }

    static final class Hopper implements Runnable {
        int calls;
        String result;

        public void run() {
            InstructionCount count = new InstructionCount();
            count.resetAndStart();
            for (int i = 0; i < 5; i++) {
                Puppet.work(calls);
                Thread.yield();
            }
            result = told(count.collect()) + "=" + count.threadCount("iconst_2");
        }
    }

    /** Returns the count of iconst_2 of each of some virtual threads that work at the same time. */
    public static String virtual(String argument) throws Exception {
        Hopper[] hoppers = new Hopper[Integer.parseInt(argument)];
        Thread[] threads = new Thread[hoppers.length];
        for (int i = 0; i < hoppers.length; i++) {
            hoppers[i] = new Hopper();
            hoppers[i].calls = 1000 * i;
            threads[i] = startVirtual(hoppers[i]);
        }
        String text = "";
        for (int i = 0; i < hoppers.length; i++) {
            threads[i].join();
            text += hoppers[i].result + " ";
        }
        return text;
    }

    /** Returns all threads' count of imul and this thread's, after another has worked too. */
    public static String shared(String argument) throws InterruptedException {
        final int calls = Integer.parseInt(argument);
        Thread other = new Thread() {
            public void run() {
                Puppet.work(calls);
            }
        };
        COUNT.resetAndStart();
        other.start();
        other.join();
        Puppet.work(7);
        COUNT.collect();
        return COUNT.globalCount("imul") + " " + COUNT.threadCount("imul");
    }
}
