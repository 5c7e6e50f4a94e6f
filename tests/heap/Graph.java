/** Plants objects for a heap dump: some behind a static field, and one on a thread's stack. */
public final class Graph {
    static final long SERIAL = 0x123456789ABCL;
    static Leaf root;
    static Object ballast;

    static class Base {
        boolean flag = true;
        byte small = -2;
        char letter = 'é';
        short medium = -300;
        Object link;
    }

    static final class Leaf extends Base implements Cloneable {
        int number = -70000;
        long wide = 1L << 40;
        float single = 1.5f;
        double real = -2.25;
        String text = "planted";
        int[] large = new int[100000];
        Object[] many = new Object[3000];
    }

    static final class Local {
        int number = 42;
    }

    static final class Garbage {
    }

    private Graph() {
    }

    private static void addBallast(int links) {
        for (int i = 0; i < links; i++) {
            ballast = new Object[] {ballast};
        }
    }

    public static void main(String[] args) {
        addBallast(args.length > 0 ? Integer.parseInt(args[0]) : 0);
        Local local = new Local();
        root = new Leaf();
        root.link = new Base();
        ((Base) root.link).link = root;
        root.large[99999] = 7;
        root.many[2999] = root.link;
        root.many[0] = new Garbage();
        root.many[0] = null;
        System.exit(0);
        System.out.println(local.number);
    }
}
