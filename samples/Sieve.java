/** Counts the primes below 10,000: tight loops without a call. */
public final class Sieve {
    private Sieve() {
    }

    public static void main(String[] args) {
        boolean[] composite = new boolean[10000]; // expect 1
        int primes = 0;
        for (int n = 2; n < composite.length; n++) {
            if (composite[n]) { // expect 9998
                continue; // expect 8769
            }
            primes++; // expect 1229
            for (int multiple = 2 * n; multiple < composite.length; multiple += n) {
                composite[multiple] = true;
            }
        }
        System.out.println(primes + " primes");
    }
}
