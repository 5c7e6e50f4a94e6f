/** The program behind the files in legacy/, which older profilers wrote. */
public class Legacy {
    static Object[] kept = new Object[100];
    static volatile int sink;

    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static void spin(int rounds) {
        for (int i = 0; i < rounds; i++) {
            sink += i;
        }
    }

    static void allocate() {
        for (int i = 0; i < 1000; i++) {
            kept[i % 100] = new long[128];
        }
    }

    public static void main(String[] args) {
        allocate();
        fib(15);
        spin(Integer.parseInt(args[0]));
    }
}
