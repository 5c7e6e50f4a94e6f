import java.lang.reflect.Array;
import java.lang.reflect.Constructor;

/**
 * Allocates in every way that Java 1.4 has. A comment gives the class, the objects and how many of
 * them are live at the end.
 */
public final class Sites {
    static final int ROUNDS = 100;
    static Object[] kept;
    static int count;
    static Object last;

    static class Point implements Cloneable {
        long x;
        long y;

        Point() {
        }

        Point(int where) {
            if (where < 0) {
                throw new IllegalStateException(); // makes java.lang.IllegalStateException 25 0
            }
            x = where;
        }

        Object twin() throws CloneNotSupportedException {
            return clone(); // makes Sites$Point 100 100
        }
    }

    static class Sheep extends Point {
        byte age;

        public Object clone() throws CloneNotSupportedException {
            return super.clone(); // makes Sites$Sheep 100 0
        }
    }

    private Sites() {
    }

    static void keep(Object object) {
        kept[count++] = object;
    }

    static void instances(int i) {
        keep(new Point(i % 2 == 0 ? 1 : 2)); // makes Sites$Point 100 100
        last = new Sheep(); // makes Sites$Sheep 100 0
        try {
            keep(new Point(i % 4 - 1)); // makes Sites$Point 100 75
        } catch (IllegalStateException e) {
            last = null;
        }
    }

    static void arrays(int i) {
        keep(new byte[i]); // makes byte[] 100 100
        last = new boolean[3]; // makes boolean[] 100 0
        last = new char[i]; // makes char[] 100 0
        last = new short[1000]; // makes short[] 100 0
        last = new float[i * 3]; // makes float[] 100 0
        last = new double[i]; // makes double[] 100 0
        last = new Point[i]; // makes Sites$Point[] 100 0
        last = new int[i][]; // makes int[][] 100 0
        keep(new long[2][3][i]); // makes long[][][] 100 100, long[][] 200 200, long[] 600 600
        last = new String[2][5][]; // makes java.lang.String[][][] 100 0, java.lang.String[][] 200 0
        try {
            last = new int[i - 40]; // makes int[] 60 0
        } catch (NegativeArraySizeException e) {
            last = null;
        }
    }

    static void loop() {
        for (int i = 0; i < ROUNDS; i++) {
            long[] row = new long[i]; // makes long[] 100 100
            kept[kept.length - 1 - i] = row;
        }
    }

    static void copies(Point point, Point sheep, int[] numbers, Point[] points) throws Exception {
        keep(point.twin());
        last = sheep.twin();
        last = numbers.clone(); // makes int[] 100 0
        last = points.clone(); // makes Sites$Point[] 100 0
    }

    static void reflection(Constructor constructor, int[] dimensions) throws Exception {
        keep(Array.newInstance(Sheep.class, 7)); // makes Sites$Sheep[] 100 100
        last = Array.newInstance(Byte.TYPE, dimensions); // makes byte[][] 100 0, byte[] 300 0
        keep(constructor.newInstance((Object[]) null)); // makes Sites$Sheep 100 100
        last = Point.class.newInstance(); // makes Sites$Point 100 0
    }

    static void run() throws Exception {
        kept = new Object[1000]; // makes java.lang.Object[] 1 1
        Point point = new Point(); // makes Sites$Point 1 0
        Point sheep = new Sheep(); // makes Sites$Sheep 1 0
        int[] dimensions = {3, 9}; // makes int[] 1 0
        Point[] points = {point}; // makes Sites$Point[] 1 0
        Constructor constructor = Sheep.class.getDeclaredConstructor((Class[]) null);
        for (int i = 0; i < ROUNDS; i++) {
            instances(i);
            arrays(i);
            copies(point, sheep, dimensions, points);
            reflection(constructor, dimensions);
        }
        loop();
        last = null;
    }

    public static void main(String[] args) throws Exception {
        run();
        System.out.println(count);
    }
}
