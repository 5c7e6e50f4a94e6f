/** Makes a known number of calls along each path, and then spends most of its time in one loop. */
public final class Calls {
    private static long state = 1;
    private static long work;

    private Calls() {
    }

    private static void leaf() {
        for (long i = 0; i < work; i++) {
            state = (state ^ state >>> 7) * 31 + i;
        }
    }

    private static void twice() {
        leaf();
        leaf();
    }

    private static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    private static void spin(long rounds) {
        long x = state;
        for (long i = 0; i < rounds; i++) {
            x = (x ^ x >>> 7) * 31 + i;
        }
        state = x;
    }

    public static void main(String[] args) {
        work = Long.parseLong(args[0]) / 2000;
        for (int i = 0; i < 100; i++) {
            twice();
        }
        leaf();
        fib(5);
        spin(Long.parseLong(args[0]));
    }
}
