import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** What a stepper can get wrong: steps that HotSpot withholds or hides, and long stays outside. */
public class Stepped {
    static class Table {
        static final int[] SQUARES = squares(20);
    }

    static class Lazy {
        static int seed = Table.SQUARES[3] + down(4);

        static int next() {
            return seed++;
        }
    }

    static class Broken {
        static int value = 1 / Table.SQUARES[0];
    }

    static int[] squares(int count) {
        int[] all = new int[count];
        for (int i = 0; i < count; i++) {
            all[i] = i * i;
        }
        return all;
    }

    /** Returns from one instruction many times in a row. */
    static int down(int n) {
        if (n == 0) {
            return 0;
        }
        return down(n - 1);
    }

    /** Jumps back to its first instruction. */
    static int loop(int n) {
        do {
            n--;
        } while (n > 0);
        return n;
    }

    /** Leaves the class for long enough that stepping is switched off, and comes back each way. */
    static int outing(int round) {
        int sum = Outside.spin(20000);
        sum += Outside.spinThen(20000, n -> n + down(2));
        try {
            sum += Outside.spinThen(20000, null);
        } catch (NullPointerException e) {
            sum++;
        }
        return sum + round;
    }

    public static void main(String[] args) throws Exception {
        int sum = Lazy.next() + down(9) + loop(7);
        try {
            sum += Broken.value;
        } catch (ExceptionInInitializerError e) {
            sum++;
        }
        for (int round = 0; round < 3; round++) {
            sum += Outside.spin(20000) + outing(round);
        }
        Thread other = new Thread(() -> Outside.spinThen(20000, Stepped::outing), "other");
        other.start();
        other.join();
        System.out.println(sum + Arrays.toString(squares(3)));
    }
}

class Outside {
    static int spin(int rounds) {
        int x = 0;
        for (int i = 0; i < rounds; i++) {
            x ^= i;
        }
        return x;
    }

    static int spinThen(int rounds, IntUnaryOperator next) {
        int x = spin(rounds);
        return next.applyAsInt(x);
    }
}
