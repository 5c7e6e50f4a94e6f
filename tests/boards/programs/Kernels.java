import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;

/**
 * Kernels NAME SIZE ROUNDS: work of five kinds, in Java 1.4 for CVM. Prints a checksum. With no
 * arguments, it answers each line "NAME SIZE" of its input with the checksum of one round.
 */
public final class Kernels {
    private static int seed;

    static int random(int bound) {
        seed = seed * 1103515245 + 12345;
        return (seed >>> 8) % bound;
    }

    /** Merge sort through a comparator: one call per dozen instructions. */
    static final class Sorting {
        interface Order {
            int compare(Item a, Item b);
        }

        static final class Item {
            private final int key;

            Item(int key) {
                this.key = key;
            }

            int key() {
                return key;
            }
        }

        static void sort(Item[] items, Item[] spare, int from, int to, Order order) {
            if (to - from < 2) {
                return;
            }
            int middle = (from + to) >>> 1;
            sort(items, spare, from, middle, order);
            sort(items, spare, middle, to, order);
            System.arraycopy(items, from, spare, from, to - from);
            for (int i = from, a = from, b = middle; i < to; i++) {
                boolean left = b == to || a < middle && order.compare(spare[a], spare[b]) <= 0;
                items[i] = left ? spare[a++] : spare[b++];
            }
        }

        static int run() {
            Item[] items = new Item[1000];
            for (int i = 0; i < items.length; i++) {
                items[i] = new Item(random(100000));
            }
            sort(items, new Item[items.length], 0, items.length, new Order() {
                public int compare(Item a, Item b) {
                    return a.key() < b.key() ? -1 : a.key() == b.key() ? 0 : 1;
                }
            });
            return items[items.length / 2].key();
        }
    }

    /** Parses formulas into trees, and evaluates these: little but virtual calls. */
    static final class Formulas {
        abstract static class Node {
            abstract int value(int x);
        }

        static final class Leaf extends Node {
            private final char symbol;

            Leaf(char symbol) {
                this.symbol = symbol;
            }

            int value(int x) {
                return symbol == 'x' ? x : symbol - '0';
            }
        }

        static final class Operation extends Node {
            private final Node left;
            private final char operator;
            private final Node right;

            Operation(Node left, char operator, Node right) {
                this.left = left;
                this.operator = operator;
                this.right = right;
            }

            int value(int x) {
                int a = left.value(x);
                int b = right.value(x);
                return operator == '+' ? a + b : operator == '-' ? a - b : a * b;
            }
        }

        private final StringBuffer text = new StringBuffer();
        private int at;

        void write(int depth) {
            if (depth == 0) {
                text.append("x123x456".charAt(random(8)));
                return;
            }
            text.append('(');
            write(depth - 1);
            text.append("+-*".charAt(random(3)));
            write(random(depth));
            text.append(')');
        }

        Node parse() {
            char first = text.charAt(at++);
            if (first != '(') {
                return new Leaf(first);
            }
            Node node = new Operation(parse(), text.charAt(at++), parse());
            at++;
            return node;
        }

        static int run() {
            Formulas formula = new Formulas();
            formula.write(14);
            Node tree = formula.parse();
            int sum = 0;
            for (int x = 0; x < 20; x++) {
                sum += tree.value(x);
            }
            return sum;
        }
    }

    /** LZW with open addressing: branches and arrays. */
    static final class Packing {
        private final int[] keys = new int[8192];
        private final int[] codes = new int[8192];

        int slot(int key) {
            int slot = key * 40503 >>> 7 & keys.length - 1;
            while (keys[slot] != 0 && keys[slot] != key) {
                slot = slot + 1 & keys.length - 1;
            }
            return slot;
        }

        int pack(byte[] bytes) {
            int sum = 0;
            int prefix = bytes[0];
            for (int i = 1, next = 256; i < bytes.length; i++) {
                int key = prefix << 8 | bytes[i];
                int slot = slot(key);
                if (keys[slot] == key) {
                    prefix = codes[slot];
                    continue;
                }
                if (next < 4096) {
                    keys[slot] = key;
                    codes[slot] = next++;
                }
                sum = 31 * sum + prefix;
                prefix = bytes[i];
            }
            return sum;
        }

        static int run() {
            byte[] bytes = new byte[10000];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = i < 50 || i % 5 == 0 ? (byte) ('a' + random(20)) : bytes[i - 37];
            }
            return new Packing().pack(bytes);
        }
    }

    /** Nested loops that call nothing. */
    static final class Matrices {
        static int run() {
            int size = 40;
            int[][] a = new int[size][size];
            for (int i = 0; i < size * size; i++) {
                a[i / size][i % size] = random(100);
            }
            int checksum = 0;
            for (int i = 0; i < size; i++) {
                for (int j = 0; j < size; j++) {
                    int sum = 0;
                    for (int k = 0; k < size; k++) {
                        sum += a[i][k] * a[k][j];
                    }
                    checksum ^= sum;
                }
            }
            return checksum;
        }
    }

    /** Counts words with the class library. */
    static final class Words {
        static String word() {
            StringBuffer word = new StringBuffer();
            for (int n = 1 + random(3); n > 0; n--) {
                word.append((char) ('a' + random(8)));
            }
            return word.toString();
        }

        static int run() {
            Map counts = new HashMap();
            for (int i = 0; i < 1000; i++) {
                String word = word();
                int[] count = (int[]) counts.get(word);
                if (count == null) {
                    count = new int[1];
                    counts.put(word, count);
                }
                count[0]++;
            }
            return counts.size();
        }
    }

    static int run(String name) {
        return name.equals("sorting") ? Sorting.run()
            : name.equals("formulas") ? Formulas.run()
            : name.equals("packing") ? Packing.run()
            : name.equals("matrices") ? Matrices.run() : Words.run();
    }

    static int round(String name, int size) {
        int checksum = 0;
        seed = 1;
        for (int n = size; n > 0; n--) {
            checksum += run(name);
        }
        return checksum;
    }

    private static void obey() throws IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            int space = order.indexOf(' ');
            int size = Integer.parseInt(order.substring(space + 1));
            System.out.println(round(order.substring(0, space), size));
        }
    }

    public static void main(String[] args) throws IOException {
        if (args.length == 0) {
            obey();
            return;
        }
        int checksum = 0;
        for (int rounds = Integer.parseInt(args[2]); rounds > 0; rounds--) {
            checksum += round(args[0], Integer.parseInt(args[1]));
        }
        System.out.println("checksum " + checksum);
    }
}
