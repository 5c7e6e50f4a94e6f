import java.io.DataInputStream;
import java.io.IOException;

/** Puppet's verbs that would make the agent's memory grow without end. */
public class Hog extends ClassLoader {
    private static int made;

    /** Copies of it get other digits. */
    static final class Copy00000000 {
        static int same(int n) {
            return n;
        }
    }

    static int left(int depth) {
        return depth == 0 ? 1 : left(depth - 1) + right(depth - 1);
    }

    static int right(int depth) {
        return depth == 0 ? 1 : left(depth - 1) + right(depth - 1);
    }

    /** Each call has a path of its own. */
    public static int paths(String depth) {
        return left(Integer.parseInt(depth));
    }

    /** Each thread has a name of its own, and calls Puppet.unit once. */
    public static String threads(String count) throws InterruptedException {
        for (int i = Integer.parseInt(count); i > 0; i--) {
            Thread thread = new Thread("hog " + made++) {
                public void run() {
                    Puppet.work(1);
                }
            };
            thread.start();
            thread.join();
        }
        return "ok";
    }

    private static String define(String count, boolean renames) throws IOException {
        DataInputStream in =
            new DataInputStream(getSystemResourceAsStream("Hog$Copy00000000.class"));
        byte[] original = new byte[in.available()];
        in.readFully(original);
        in.close();
        String text = new String(original, "ISO-8859-1");
        for (int i = Integer.parseInt(count); i > 0; i--) {
            String name = renames ? "Copy" + (10000000 + made++) : "Copy00000000";
            byte[] bytes = text.replaceAll("Copy00000000", name).getBytes("ISO-8859-1");
            new Hog().defineClass(null, bytes, 0, bytes.length);
        }
        return "ok";
    }

    /** Each class has a name and a loader of its own. */
    public static String classes(String count) throws IOException {
        return define(count, true);
    }

    /** Each loader defines the same class. */
    public static String loaders(String count) throws IOException {
        return define(count, false);
    }
}
