/** Prints "ready" once it is hot, and runs through loops of several shapes for ever. Java 1.4. */
public final class Laps {
    private static int sum;

    private Laps() {
    }

    static void tick() {
        sum++;
    }

    static void lap() {
        for (int i = 0; i < 3; i++) {
            tick();
            for (int j = 0; j < 2; j++) {
                tick();
            }
        }
        int left = 4;
        do {
            if (left % 2 == 0) {
                tick();
            }
        } while (--left > 0);
    }

    public static void main(String[] args) {
        for (long laps = 0; true; laps++) {
            lap();
            if (laps == 20000) {
                System.out.println("ready");
            }
        }
    }
}
