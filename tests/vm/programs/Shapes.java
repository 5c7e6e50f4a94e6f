import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** What javac makes of the language's features, the same in each of args[0] rounds. */
public final class Shapes {
    private static long sum;

    interface Sized {
        int[] TABLE = {1, 2, 3};

        default int size() {
            return twice(TABLE.length);
        }

        static int twice(int n) {
            return 2 * n;
        }
    }

    enum Colour { RED, GREEN, BLUE }

    static final class Box implements Sized, AutoCloseable, Comparable<Box> {
        private final int value;

        Box(int value, Object other) {
            this.value = value;
        }

        @Override
        public void close() {
            if (value == 0) {
                throw new ArithmeticException();
            }
        }

        @Override
        public int compareTo(Box other) {
            return value - other.value;
        }
    }

    private Shapes() {
    }

    private static Box unconstructed(int n) {
        if (n > 4) {
            return new Box(n > 6 ? 1 : n, new Box(n > 7 ? 2 : 3, n > 8 ? null : "text"));
        }
        return new Box(n < 2 ? n : -n, n < 1 ? new Box(n, null) : null);
    }

    private static int switches(int n) {
        int result = 0;
        switch (n) {
            case 0: case 1: result++;
            // fall through
            case 2: result++; break;
            case 4: break;
            default: result--;
        }
        switch (n * 1000) {
            case -5: return 0;
            case 3000: case 9000: result += 1000; break;
            default:
        }
        switch (n % 3 == 0 ? "Aa" : n % 3 == 1 ? "BB" : "C") {
            case "Aa": result += 2; break;
            case "BB": result += 3; break;
            default:
        }
        switch (Colour.values()[n % 3]) {
            case RED: return result;
            default: return -result;
        }
    }

    private static int resources(int n) {
        try (Box first = new Box(n - 1, null); Box second = n == 2 ? null : new Box(n - 3, first)) {
            return second.size() / (n % 3);
        } catch (ArithmeticException | NullPointerException e) {
            return -1;
        }
    }

    private static int lambdas(int n) {
        IntUnaryOperator add = x -> x > 3 ? x + n : x;
        IntSupplier size = new Box(n, null)::size;
        return add.andThen(Sized::twice).applyAsInt(n) + size.getAsInt();
    }

    private static int loopAtTheStart(int n) {
        do {
            n -= 3;
        } while (n > 0);
        return n;
    }

    private static double loops(int n) {
        double total = 0;
        for (long i = n; i > 0; i -= 2) {
            total += i;
        }
        for (int i = Integer.MAX_VALUE - n; i > 0; i += 3) {
            total++;
        }
        for (int i = 0; i < 20; i++) {
            i += i % 3 == 0 ? n : 0;
        }
        for (byte b = 120; b != -120; b++) {
            total -= b;
        }
        outer:
        for (int i = 0; i < 6; i++) {
            for (int j = i; j <= 40; j++) {
                if (i + j == n) {
                    continue outer;
                } else if (i * j == 11 * n + 1) {
                    break outer;
                } else if (j == 30 + n && i == 4) {
                    return total;
                }
            }
        }
        return -total;
    }

    private static void emptyBranches(int n) {
        if (n > 3) {
            assert n > 0;
        }
        if (n == 2) {
            // A conditional jump to the very next instruction.
        }
    }

    public static void main(String[] args) {
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            Box[] boxes = new Box[10];
            for (int n = 0; n < boxes.length; n++) {
                boxes[n] = unconstructed(n);
                sum += switches(n) + resources(n) + lambdas(n) + loopAtTheStart(n) + loops(n);
                emptyBranches(n);
            }
            Arrays.sort(boxes);
        }
        System.out.println(sum);
    }
}
