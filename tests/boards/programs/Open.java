/**
 * Open HOW ROUNDS: gets hot by descending to the bottom of a stack ROUNDS times, and then stays
 * there. HOW is "exit", "return", or "wait", which prints "ready" and sleeps. Java 1.4, for CVM.
 */
public final class Open {
    private static final Object LOCK = new Object();
    private static String how = "return";
    private static int sum;

    static class Base {
        Base(int depth) {
            sum += descend(depth);
        }
    }

    static class Middle extends Base {
        Middle(int depth) {
            super(depth % 2 == 0 ? depth + 0 * descend(depth) : depth);
            sum++;
        }
    }

    static final class Derived extends Middle {
        Derived(int depth) {
            super(depth + sum * 0);
            sum += Math.abs(depth);
        }
    }

    private Open() {
    }

    static int twice(int number) {
        return 2 * number;
    }

    /** Leaves frames open between two calls of a line, in loops, constructors and a finally. */
    static int descend(int depth) {
        if (depth == 0) {
            return Pause.end(how);
        }
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < depth; j++) {
                sum += j;
            }
            if (i < 2) {
                continue;
            } else if (depth % 3 == 0) {
                return new Derived(depth - 1) == LOCK ? 1 : 0;
            }
            try {
                synchronized (LOCK) {
                    return twice(i) + String.valueOf(i).length() + descend(depth - 1) + twice(i);
                }
            } finally {
                sum++;
            }
        }
        return 0;
    }

    public static void main(String[] args) {
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            descend(7);
        }
        how = args[0];
        descend(7);
    }
}

/** Kept apart, so that tests can leave it out. */
final class Pause {
    private Pause() {
    }

    static int end(String how) {
        if (how.equals("exit")) {
            System.exit(3);
        } else if (how.equals("wait")) {
            System.out.println("ready");
            try {
                Thread.sleep(Integer.MAX_VALUE);
            } catch (InterruptedException e) {
                System.exit(1);
            }
        }
        return 0;
    }
}
