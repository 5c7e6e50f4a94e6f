/** Native threads attach, call work() and detach, 400 times in all. args[0] is the library. */
public final class Attach {
    private static int sum;

    private Attach() {
    }

    private static native void fromEightThreads(int times);

    private static synchronized void add(int n) {
        sum += n;
    }

    static void work() {
        for (int i = 0; i < 10; i++) {
            add(i);
        }
    }

    public static void main(String[] args) {
        System.load(args[0]);
        fromEightThreads(50);
        System.out.println(sum);
    }
}
