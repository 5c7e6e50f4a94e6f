package shop;

import java.util.function.IntUnaryOperator;

/** A little of everything that an export shows. `expect` gives a line's count and its branches. */
public final class Shop {
    private static volatile long sink;
    private final int[] prices = new int[4]; // expect 3

    private Shop() {
    }

    private Shop(int first) {
        prices[0] = first;
    }

    private int price(int item) {
        switch (item % 4) { // expect 100: 25 25 50
            case 0:
                return prices[0]; // expect 25
            case 1:
                return 7; // expect 25
            default:
                break;
        }
        if (item < 0) { // expect 50: 50 0
            return item == -1 ? 1 : 2; // expect 0: - -
        }
        return 1; // expect 50
    }

    private static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2); // expect 177: 88 89
    }

    private static void refuse() {
        throw new IllegalStateException();
    }

    private static void spin(long rounds) {
        long x = sink;
        for (long i = 0; i < rounds; i++) {
            x = (x ^ x >>> 7) * 31 + i;
        }
        sink = x;
    }

    private void checkout() {
        for (int item = 0; item < 100; item++) { // expect 101: 1 100
            sink += price(item);
        }
        IntUnaryOperator discount = Shop::fib;
        sink += discount.applyAsInt(10);
        try {
            refuse();
        } catch (IllegalStateException e) {
            spin(100_000_000);
        }
    }

    public static void main(String[] args) {
        sink = new Shop().prices.length + new Shop().prices.length;
        new Shop(5).checkout();
        spin(50_000_000);
    }
}
