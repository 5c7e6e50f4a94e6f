import java.util.Hashtable;
import java.util.Vector;

/** Does little but take monitors that no other thread wants. */
final class Uncontended implements Workload {
    private static final int ROUNDS = Workload.scaled(1_000_000);
    private static final int KEYS = 100;

    private final Hashtable<Integer, Integer> table = new Hashtable<>();
    private final Vector<Integer> keys = new Vector<>();

    Uncontended() {
        for (int i = 0; i < KEYS; i++) {
            keys.add(i);
            table.put(i, i * i);
        }
    }

    @Override
    public long run() {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            sum += table.get(keys.get(i % keys.size()));
        }
        return sum;
    }
}
