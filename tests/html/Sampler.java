/** A little of everything that the Code pane shows, in two threads. */
public final class Sampler {
    private static volatile long sink;
    private static volatile Object kept;

    private Sampler() {
    }

    static int choose(int number) {
        switch (number % 4) {
            case 0:
            case 1:
                return 10;
            case 2:
                return 20;
            default:
                break;
        }
        try {
            return 100 / (number % 5);
        } catch (ArithmeticException e) {
            return "</script><b>bold</b>".length();
        }
    }

    static void spin(int rounds) {
        long end = System.nanoTime() + 150_000_000L;
        for (int i = 0; i < rounds; i++) {
            sink += choose(i);
            kept = new long[8];
        }
        while (System.nanoTime() < end) {
            sink++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread worker = new Thread(() -> spin(200), "=cmd()");
        worker.start();
        spin(1000);
        worker.join();
    }
}
