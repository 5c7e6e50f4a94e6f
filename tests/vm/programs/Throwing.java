import java.io.IOException;

/** Exceptions of every kind, the same ones in each of args[0] rounds. Java 1.4, for ecj's sake. */
public final class Throwing {
    private static final int CASES = 23;
    private static final RuntimeException SHARED = new IllegalStateException();
    private static final Object LOCK = new Object();
    private static int sum;
    private int field;

    private static int failIf(boolean condition) {
        if (condition) {
            throw SHARED;
        }
        return 1;
    }

    static class Base {
        Base(int n) {
            sum += failIf(n == 2);
            sum++;
        }
    }

    static class Middle extends Base {
        Middle(int n) {
            super(failIf(n == 1) + (n > 4 ? n : 12 / n * 0 + n) - 1);
            sum += failIf(n == 3);
        }
    }

    static final class Leaf extends Middle {
        Leaf(int n) {
            this(n > 5 ? new Base(n - 4) : new Middle(n == 5 ? 4 : 6), n);
            sum += failIf(n == 4);
        }

        Leaf(Base other, int n) {
            super(n);
            try {
                sum += failIf(n == 7);
            } finally {
                sum++;
            }
        }
    }

    static final class FailsOnField {
        static final int VALUE = failIf(sum != 0) + 1;
    }

    static final class FailsOnCall {
        static {
            for (int i = 3; i >= 0; i--) {
                sum += 6 / i;
            }
        }

        static int call() {
            return 1;
        }
    }

    static final class FailsOnNew {
        static {
            sum += FailsOnField.VALUE;
        }
    }

    static final class Recovers {
        static int value;

        static {
            try {
                value = failIf(true);
            } catch (IllegalStateException e) {
                value = failIf(false);
            }
        }
    }

    /** Each instruction that can throw does so for one n, within one basic block. */
    private static int oneBlock(int n, Throwing object, int[] ints, Object[] objects, Object text) {
        int a = object.field + 1;
        a += ints[n] + ints.length;
        a += 100 / (n - 2) + (int) (100L % (n - 3));
        a += new int[n * n - 10 * n + 24][1].length;
        objects[0] = text;
        a += ((String) text).length();
        object.field = a & 7;
        return a;
    }

    private static int midBlock(int n) {
        return oneBlock(n, n == 0 ? null : new Throwing(), n == 1 ? null : new int[9],
                n == 6 ? new Integer[1] : new Object[1], n == 7 ? LOCK : "text");
    }

    private static int sumPastTheEnd(int[] values, int count) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += values[i] + 1;
        }
        return total;
    }

    private static int nestedLoops(int[][] rows, int n) {
        int total = 0;
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < 3; j++) {
                if (j == n) {
                    break;
                }
                total += rows[i][j] + 60 / (i * 3 + j - n + 3);
            }
        }
        return total;
    }

    private static int catchesInsideLoop(int n) {
        int total = 0;
        for (int i = -3; i < n; i++) {
            try {
                total += 12 / i;
                total += 12 / (i - 2);
            } catch (ArithmeticException e) {
                if (i > 0 && n == 5) {
                    throw e;
                }
            }
        }
        return total;
    }

    private static int catchesOutsideLoop(int[] values, int n) {
        int i = 0;
        try {
            while (i < n) {
                values[i++] = n;
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return -i;
        }
        return i;
    }

    private static int nestedFinally(int n) throws IOException {
        for (int i = 0; i < 3; i++) {
            try {
                try {
                    if (n == i) {
                        continue;
                    }
                    failIf(n == 3);
                    if (n == 4) {
                        return 4;
                    }
                    if (n == 5) {
                        throw new IOException();
                    }
                } catch (IllegalStateException e) {
                    failIf(i == 1);
                } finally {
                    sum += failIf(n == 6);
                }
            } finally {
                try {
                    failIf(n == 7 || n == 5);
                } finally {
                    if (n == 5 || n == 8) {
                        break;
                    }
                }
            }
        }
        return 0;
    }

    private static synchronized int locked(int n) {
        synchronized (n == 0 ? null : LOCK) {
            failIf(n == 1);
            for (int i = 0; i < 3; i++) {
                synchronized (SHARED) {
                    if (n == 2) {
                        break;
                    }
                    if (n == 3) {
                        return 3;
                    }
                    sum += 8 / (n - 4 - i);
                }
            }
        }
        return failIf(n == 8);
    }

    private static int recurse(int n, boolean fail) {
        return n == 0 ? failIf(fail) : recurse(n - 1, fail);
    }

    private static int initialisers(int n) {
        switch (n) {
            case 1:
                return n + FailsOnField.VALUE + n;
            case 2:
                return n + FailsOnCall.call() + n;
            case 3:
                return new FailsOnNew() == LOCK ? 1 : 2;
            default:
                return Recovers.value;
        }
    }

    private static int others(int n) throws InterruptedException {
        if (n == 0) {
            throw null;
        } else if (n == 1) {
            LOCK.wait(1);
        } else if (n == 2) {
            System.arraycopy(LOCK, 0, LOCK, 0, 1);
        }
        return n;
    }

    private static int attempt(int kind, int n) throws Exception {
        switch (kind) {
            case 0: return midBlock(n);
            case 2: return new Leaf(n) == LOCK ? 1 : 2;
            case 4: return sumPastTheEnd(n == 0 ? null : new int[4], n + 1);
            case 6: return nestedLoops(new int[][] {{1, 2, 3}, {4, 5, 6}, new int[n % 4]}, n);
            case 8: return catchesInsideLoop(n);
            case 10: return catchesOutsideLoop(n == 7 ? null : new int[4], n);
            case 12: return nestedFinally(n);
            case 14: return locked(n);
            case 16: return recurse(n, n % 2 == 0);
            case 18: return initialisers(n);
            case 20: return others(n);
            default: return 0;
        }
    }

    public static void main(String[] args) {
        int shared = 0;
        int others = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            for (int i = 0; i < CASES * 10; i++) {
                try {
                    attempt(i / 10, i % 10);
                } catch (Throwable e) {
                    shared += e == SHARED ? 1 : 0;
                    others++;
                }
            }
        }
        System.out.println(shared + " " + others + " " + sum);
    }
}
