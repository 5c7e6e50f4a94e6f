import java.util.function.IntUnaryOperator;

/** A class to load, unload and redefine. Tests make a second version by editing the source. */
public final class Plugin implements IntUnaryOperator {
    @Override
    public int applyAsInt(int times) {
        int sum = 0;
        for (int i = 0; i < times; i++) {
            sum += step(i);
        }
        return sum;
    }

    private static int step(int i) {
        return i + 1;
    }
}
