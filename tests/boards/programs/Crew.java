import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/**
 * Crew TURNS WAVES: four threads at a time take turns in one loop. With no WAVES, it prints "ready"
 * and takes orders instead: "work" runs one wave, and "spin" starts threads that never stop. Each
 * is answered with "done". Java 1.4, for CVM.
 */
public final class Crew extends Thread {
    private static volatile int spinning;
    private final int turns;
    private long state = 1;

    private Crew(int turns) {
        super(null, null, "crew", 1); // a stack size that looks like a small index
        this.turns = turns;
    }

    static long next(long value) {
        return value * 6364136223846793005L + 1;
    }

    static long risky(long value) {
        return 1000 / (value >>> 61);
    }

    private void turn() {
        state = next(state);
        try {
            if ((state >>> 40 & 63) == 0) {
                risky(state);
            }
        } catch (ArithmeticException e) {
            state++;
        }
    }

    static void first() {
    }

    static void second() {
    }

    private static void spin() {
        while (true) {
            first();
            second();
        }
    }

    public void run() {
        if (turns < 0) {
            spinning = -turns;
            spin();
        }
        for (int i = 0; i < turns; i++) {
            turn();
        }
    }

    private static void wave(int turns) throws InterruptedException {
        Crew[] crew = new Crew[4];
        for (int i = 0; i < crew.length; i++) {
            crew[i] = new Crew(turns);
            crew[i].start();
        }
        for (int i = 0; i < crew.length; i++) {
            crew[i].join();
        }
    }

    private static void startSpinning() {
        for (int i = 1; i <= 2; i++) {
            Crew spinner = new Crew(-i);
            spinner.setDaemon(true);
            spinner.start();
            while (spinning != i) {
                Thread.yield();
            }
        }
    }

    private static void obey(int turns) throws InterruptedException, IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            if (order.equals("work")) {
                wave(turns);
            } else {
                startSpinning();
            }
            System.out.println("done");
        }
    }

    public static void main(String[] args) throws InterruptedException, IOException {
        int turns = Integer.parseInt(args[0]);
        if (args.length == 1) {
            obey(turns);
            return;
        }
        for (int waves = Integer.parseInt(args[1]); waves > 0; waves--) {
            wave(turns);
        }
    }
}
