/** Overflows the stack args[0] times in each of four ways, and prints its own counts. */
public final class Overflow {
    private static final Object LOCK = new Object();
    private static long plain;
    private static long cleaned;
    private static long cleanups;
    private static long locked;
    private static long looped;

    private Overflow() {
    }

    private static void plain() {
        plain++;
        plain();
    }

    private static void cleaned() {
        cleaned++;
        try {
            cleaned();
        } finally {
            cleanups++;
        }
    }

    private static void locked() {
        locked++;
        synchronized (LOCK) {
            locked();
        }
    }

    private static int looped(int n) {
        looped++;
        for (int i = 0; i < 3; i++) {
            n += i;
        }
        return looped(n) + 1;
    }

    public static void main(String[] args) {
        Runnable[] ways = {Overflow::plain, Overflow::cleaned, Overflow::locked, () -> looped(0)};
        int caught = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            for (Runnable way : ways) {
                try {
                    way.run();
                } catch (StackOverflowError e) {
                    caught++;
                }
            }
        }
        System.out.println("caught " + caught + " plain " + plain + " cleaned " + cleaned
                + " cleanups " + cleanups + " locked " + locked + " looped " + looped);
    }
}
