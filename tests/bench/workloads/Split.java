import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.zip.Deflater;

/** Split ROUNDS PART...: runs the parts in turn, and prints the CPU time of each. */
public final class Split {
    private static final int[] CHAIN = new int[1 << 16];
    private static final byte[] TEXT = new byte[1 << 19];
    private static long seed = 1;

    private Split() {
    }

    static long integers() {
        long x = seed;
        for (int i = 0; i < 40_000_000; i++) {
            x = x * 6364136223846793005L + (x >>> 29);
        }
        return x;
    }

    static long doubles() {
        double x = seed & 0xff;
        for (int i = 0; i < 5_000_000; i++) {
            x = Math.sqrt(x + i);
        }
        return (long) x;
    }

    static long memory() {
        int at = (int) seed & 0xff;
        for (int i = 0; i < 5_000_000; i++) {
            at = CHAIN[at];
        }
        return at;
    }

    private static long multiply(long x) {
        return x * 6364136223846793005L;
    }

    private static long mix(long x) {
        return multiply(x) + (x >>> 29);
    }

    /** Forty million calls, which the JIT inlines. */
    static long tinyCalls() {
        long x = seed;
        for (int i = 0; i < 20_000_000; i++) {
            x = mix(x);
        }
        return x;
    }

    /** Two calls. */
    static long longCalls() {
        return integers() + doubles();
    }

    static long collections() {
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < 1_000_000; i++) {
            counts.merge("key " + i % 5000, 1, Integer::sum);
        }
        return counts.hashCode();
    }

    /** Nearly all in native code. */
    static long deflating() {
        Deflater deflater = new Deflater();
        deflater.setInput(TEXT);
        deflater.finish();
        int size = deflater.deflate(new byte[TEXT.length]);
        deflater.end();
        return size;
    }

    private static long run(String part) {
        switch (part) {
            case "integers": return integers();
            case "doubles": return doubles();
            case "memory": return memory();
            case "tinyCalls": return tinyCalls();
            case "longCalls": return longCalls();
            case "collections": return collections();
            case "deflating": return deflating();
            default: throw new IllegalArgumentException(part);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int i = 0; i < CHAIN.length; i++) {
            CHAIN[i] = (i * 4005 + 1) % CHAIN.length;
        }
        for (int i = 0; i < TEXT.length; i++) {
            TEXT[i] = (byte) ('a' + random.nextInt(8));
        }
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long[] times = new long[args.length];
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            for (int part = 1; part < args.length; part++) {
                long start = clock.getCurrentThreadCpuTime();
                seed += run(args[part]);
                times[part] += clock.getCurrentThreadCpuTime() - start;
            }
        }
        for (int part = 1; part < args.length; part++) {
            System.out.println("part " + args[part] + " " + times[part]);
        }
        System.out.println("checksum " + seed);
    }
}
