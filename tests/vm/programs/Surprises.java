/** Compiled loops meet what they have not seen, and are deoptimised with counts in flight. */
public final class Surprises {
    static class Shape {
        int sides() {
            return 3;
        }
    }

    static final class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    private Surprises() {
    }

    private static long rareBranch(int count) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += i == count - 5 ? total / 3 : i;
        }
        return total;
    }

    private static long runsOffTheEnd(int[] values, int count) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += values[i];
        }
        return total;
    }

    private static long newSubclass(int count) {
        Shape shape = new Shape();
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += shape.sides();
            if (i == count - 5) {
                shape = new Square();
            }
        }
        return total;
    }

    public static void main(String[] args) {
        int count = 1000 * Integer.parseInt(args[0]);
        long total = rareBranch(count) + newSubclass(count);
        try {
            total += runsOffTheEnd(new int[count - 5], count);
        } catch (ArrayIndexOutOfBoundsException e) {
            total++;
        }
        System.out.println(total);
    }
}
