/** Calls the methods that the tests trace, as args[0] says, args[1] times. */
public final class Traced {
    private static int sum;

    static class Base {
        Base(int n) {
            fail(n);
        }
    }

    static final class Derived extends Base {
        Derived(int n) {
            super(n);
        }
    }

    private Traced() {
    }

    static void nap(int ms) throws InterruptedException {
        Thread.sleep(ms);
    }

    static long tiny(long n) {
        return n + 1;
    }

    static double tiny(double n) {
        return n < 0 ? 0 : n / 2;
    }

    static void fail(int n) {
        if (n % 4 == 0) {
            throw new IllegalStateException();
        }
    }

    static void passOn(int n) {
        fail(n);
        sum++;
    }

    static int recurse(int depth) {
        return depth == 0 ? 0 : recurse(depth - 1) + 1;
    }

    /** Slow once in a while, late in the run. */
    static void uneven(int n) throws InterruptedException {
        if (n % 20000 == 19999) {
            Thread.sleep(20);
        }
    }

    static int endless(int n) {
        return endless(n + 1) + 1;
    }

    private static void naps(int count) throws InterruptedException {
        for (int i = 1; i <= count; i++) {
            long before = System.nanoTime();
            nap(2 * i);
            System.out.println(before + " " + System.nanoTime());
        }
    }

    private static void shapes(int count) {
        for (int i = 0; i < count; i++) {
            sum += (int) (tiny((long) i) + tiny((double) i)) + recurse(4);
            try {
                passOn(i);
            } catch (IllegalStateException e) {
                sum--;
            }
            try {
                new Derived(i);
            } catch (IllegalStateException e) {
                sum--;
            }
        }
        System.out.println(sum);
    }

    private static void threads(int count) throws InterruptedException {
        Thread[] threads = new Thread[8];
        for (int t = 0; t < threads.length; t++) {
            threads[t] = new Thread(() -> {
                for (long i = 0; i < count;) {
                    i = tiny(i);
                }
            }, "caller " + (char) ('a' + t));
            threads[t].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void overflow() {
        try {
            endless(0);
        } catch (StackOverflowError e) {
            System.out.println("caught");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "naps": naps(count); break;
            case "shapes": shapes(count); break;
            case "threads": threads(count); break;
            case "overflow": overflow(); break;
            default:
                for (int i = 0; i < count; i++) {
                    uneven(i);
                }
        }
    }
}
