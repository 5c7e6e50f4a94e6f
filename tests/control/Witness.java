/** Puppet's verbs for witness.c. */
public class Witness {
    /** The VM refuses to redefine it. */
    static final class Stubborn {
        static int twice(int n) {
            return 2 * n;
        }
    }

    static native int codeSize(Class klass);

    static native long allocated();

    public static int size(String name) throws ClassNotFoundException {
        return codeSize(Class.forName(name));
    }

    public static long memory(String unused) {
        System.gc();
        return allocated();
    }

    public static int stubborn(String n) {
        return Stubborn.twice(Integer.parseInt(n));
    }
}
