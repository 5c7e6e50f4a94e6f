import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.BitSet;
import java.util.LinkedList;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Uses classes of the JDK args[1] times: "library", "string" or "intrinsics", as args[0] says. */
public final class UsesJdk {
    private UsesJdk() {
    }

    private static long library(int seed) {
        Random random = new Random(seed);
        TreeMap<Integer, String> map = new TreeMap<>();
        PriorityQueue<Integer> queue = new PriorityQueue<>();
        BitSet bits = new BitSet();
        int[] numbers = random.ints(400, 0, 1000).toArray();
        for (int number : numbers) {
            map.put(number, "n" + number);
            map.remove(number / 2);
            queue.add(number);
            bits.flip(number);
        }
        java.util.Arrays.sort(numbers);
        long sum = queue.poll() + bits.cardinality() + new StringTokenizer("a b c").countTokens();
        sum += Pattern.compile("(\\d+)=n\\1(?:,|$)").split(map.toString()).length;
        sum += new BigDecimal(seed + 1).divide(new BigDecimal(7), new MathContext(40)).scale();
        try {
            sum += seed % 2 == 0 ? new LinkedList<Long>().pop() : Pattern.compile("(a[").flags();
        } catch (NoSuchElementException | PatternSyntaxException e) {
            sum++;
        }
        return sum;
    }

    private static long intrinsics(int n, WeakReference<String> reference) {
        return Math.max(n, 7) + (long) Math.sqrt(n) + reference.get().length();
    }

    public static void main(String[] args) {
        WeakReference<String> reference = new WeakReference<>("text");
        boolean library = args[0].equals("library");
        boolean string = args[0].equals("string");
        long sum = 0;
        for (int n = Integer.parseInt(args[1]); n > 0; n--) {
            if (string) {
                sum += "a".compareToIgnoreCase("B");
            } else {
                sum += library ? library(n) : intrinsics(n, reference);
            }
        }
        System.out.println(sum);
    }
}
