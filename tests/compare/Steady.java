import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * Deterministic work on one thread, nearly all of it in the JDK's code.
 * Arguments: ROUNDS WORKLOAD... With -Dextra=N, it also runs N rounds of a loop of its own.
 */
public class Steady {
    private static final Pattern WORD = Pattern.compile("([a-z]+)-(\\d+)");
    private static final Random RANDOM = new Random(1);
    public int value;

    static long collections(int round) {
        Map<String, Integer> hashed = new HashMap<>();
        Map<Integer, String> sorted = new TreeMap<>();
        Map<Long, Integer> shared = new ConcurrentHashMap<>();
        List<Integer> list = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            int key = RANDOM.nextInt(1000);
            hashed.merge("k" + key, i, Integer::sum);
            sorted.put(key, "v");
            shared.put((long) key, round);
            list.add(key);
        }
        Collections.sort(list);
        return hashed.hashCode() + sorted.size() + shared.size() + new ArrayDeque<>(list).getLast()
                + new PriorityQueue<>(list).poll() + Arrays.hashCode(list.toArray(new Integer[0]));
    }

    static long strings(int round) {
        String text = new StringBuilder("item-").append(round).append(", caf\u00e9-7, \u4e2d") + "";
        long sum = text.toUpperCase(Locale.ROOT).hashCode() + text.indexOf("caf");
        for (String part : text.split(", ")) {
            sum += part.trim().replace('-', '+').compareTo("item") + part.substring(1).length();
        }
        for (Matcher matcher = WORD.matcher(text); matcher.find();) {
            sum += Integer.parseInt(matcher.group(2));
        }
        sum += new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
        return sum + String.format(Locale.ROOT, "%5d %s %.2f", round, text, round / 7.0).length();
    }

    static long streams(int round) {
        Map<Integer, Long> groups = IntStream.range(0, 30).map(i -> i * round % 17).boxed()
                .filter(i -> i % 3 != 0)
                .collect(Collectors.groupingBy(i -> i % 4, Collectors.counting()));
        return groups.entrySet().stream().sorted(Comparator.comparing(Map.Entry::getValue))
                .map(Object::toString).collect(Collectors.joining(",")).length();
    }

    static long exceptions(int round) {
        Object[] things = {null, "text", round};
        long sum = 0;
        for (int i = 0; i < 8; i++) {
            try {
                sum += Integer.parseInt((String) things[i % 4].toString().intern()) / (i - 2);
                sum += ((String) things[i % 4]).length();
            } catch (RuntimeException e) {
                sum += new IllegalStateException("wrapped", e).getMessage().length();
            }
        }
        return sum;
    }

    public int step(int by) {
        if (by % 16 == 0) {
            throw new IllegalArgumentException();
        }
        return value += by;
    }

    static long reflection(int round) throws Throwable {
        Object target = Class.forName("Steady").getConstructor().newInstance();
        Field field = Steady.class.getField("value");
        Method method = Steady.class.getMethod("step", int.class);
        field.setInt(target, round);
        try {
            method.invoke(target, round);
        } catch (InvocationTargetException e) {
            field.set(target, 0);
        }
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(
                Steady.class.getClassLoader(), new Class<?>[] {IntUnaryOperator.class},
                (self, called, arguments) -> arguments[0]);
        MethodHandle handle = MethodHandles.lookup()
                .findVirtual(Steady.class, "step", MethodType.methodType(int.class, int.class));
        return proxy.applyAsInt(field.getInt(target)) + (int) handle.invoke(target, 1);
    }

    static long numbers(int round) throws Exception {
        BigInteger big = BigInteger.valueOf(round + 3).pow(40).mod(BigInteger.TEN.pow(50));
        byte[] bytes = MessageDigest.getInstance("SHA-256").digest(big.toByteArray());
        CRC32 crc = new CRC32();
        crc.update(bytes);
        long[] longs = BitSet.valueOf(bytes).stream().asLongStream().map(i -> -i).toArray();
        Arrays.sort(longs);
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        lock.unlock();
        return new BigDecimal(big).movePointLeft(9).toString().length() + crc.getValue() + longs[0]
                + Base64.getEncoder().encodeToString(bytes).length()
                + new AtomicLong(ByteBuffer.wrap(bytes).getLong()).incrementAndGet()
                + Math.round(Math.sqrt(round)) + Math.floorMod(round, 7);
    }

    /** The JDK calls these, in methods that are named as its intrinsics are. */
    static final class Item implements CharSequence {
        @Override
        public int length() {
            return 2;
        }

        @Override
        public char charAt(int index) {
            return 'x';
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return this;
        }

        @Override
        public String toString() {
            return "xx";
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Item;
        }

        @Override
        public int hashCode() {
            return 1;
        }
    }

    static long callbacks() {
        Item item = new Item();
        String text = new StringBuilder(item).append((Object) item).append(item, 0, 1).toString();
        return new StringBuffer(text).append(item).append((Object) item).length()
                + (Arrays.equals(new Object[] {item}, new Object[] {new Item()}) ? 1 : 0);
    }

    static final class Refusal extends NullPointerException {
        private static final long serialVersionUID = 1;

        @Override
        public Throwable fillInStackTrace() {
            throw new IllegalStateException();
        }
    }

    /** Each ends a hidden constructor in its call of super() or this(). */
    static long constructors() {
        Runnable[] failures = {() -> new Thread((String) null), () -> new StringBuilder(-1),
            () -> new StringBuffer((String) null), Refusal::new};
        long sum = 0;
        for (Runnable failure : failures) {
            try {
                failure.run();
            } catch (RuntimeException e) {
                sum += planted(10);
            }
        }
        return sum;
    }

    static long virtual(int round) throws Exception {
        Runnable task = () -> {
            Thread.yield();
            planted(round);
        };
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        ((Thread) start.invoke(null, task)).join();
        return 0;
    }

    static long planted(int rounds) {
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += i;
        }
        return sum;
    }

    static long run(String workload, int round) throws Throwable {
        switch (workload) {
            case "collections": return collections(round);
            case "strings": return strings(round);
            case "streams": return streams(round);
            case "exceptions": return exceptions(round);
            case "reflection": return reflection(round);
            case "callbacks": return callbacks();
            case "constructors": return constructors();
            case "virtual": return virtual(round);
            default: return numbers(round);
        }
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            for (int i = 1; i < args.length; i++) {
                sum += run(args[i], round);
            }
        }
        planted(Integer.getInteger("extra", 0));
        System.out.println(sum);
    }
}
