/** Call trees of known shapes: args[0] names one, and args[1] gives its size. */
public final class Paths {
    private static final RuntimeException FAILURE = new IllegalStateException();
    private static int sum;

    interface Shape {
        int sides();
    }

    static class Triangle implements Shape {
        @Override
        public int sides() {
            return leaf(2);
        }
    }

    static final class Square extends Triangle {
        @Override
        public int sides() {
            return leaf(super.sides());
        }
    }

    static class Base {
        Base(int n) {
            inner(n);
        }
    }

    static class Middle extends Base {
        Middle(int n) {
            super(n % 5 == 0 ? inner(1) : n);
        }
    }

    static final class Derived extends Middle {
        Derived(int n) {
            super(n);
            leaf(n);
        }
    }

    private Paths() {
    }

    /** Four bytecodes. */
    static int leaf(int n) {
        return n + 1;
    }

    /** Six of its own. */
    static int twig(int n) {
        return leaf(n) + leaf(n);
    }

    static int inner(int n) {
        if (n % 2 == 1) {
            throw FAILURE;
        }
        return n;
    }

    static int outer(int depth, int n) {
        return depth == 0 ? inner(n) : outer(depth - 1, n) + 1;
    }

    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    private static void virtual(int count) {
        Shape[] shapes = {new Triangle(), new Square(), () -> twig(1), new Square()};
        for (int i = 0; i < count; i++) {
            sum += shapes[i % 4].sides();
        }
    }

    /** Each call of leaf must come back under this method, wherever the exception began. */
    private static void exceptions(int count) {
        for (int i = 0; i < count; i++) {
            try {
                outer(30, i);
            } catch (IllegalStateException e) {
                leaf(i);
            }
            try {
                new Derived(i);
            } catch (IllegalStateException e) {
                leaf(i);
            }
            try {
                Derived.class.getDeclaredConstructor(int.class).newInstance(i);
            } catch (ReflectiveOperationException e) {
                leaf(i);
            }
        }
    }

    private static void threads(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(Paths::brief);
            thread.start();
            thread.join();
        }
    }

    private static void brief() {
        sum += twig(0);
    }

    /** Every call has a path of its own. */
    static void left(int depth) {
        if (depth > 0) {
            left(depth - 1);
            right(depth - 1);
        }
    }

    static void right(int depth) {
        if (depth > 0) {
            left(depth - 1);
            right(depth - 1);
        }
    }

    private static void spin() {
        while (true) {
            twig(0);
        }
    }

    private static void leaveRunning(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(Paths::spin);
            thread.setDaemon(true);
            thread.start();
        }
        Thread.sleep(300);
    }

    public static void main(String[] args) throws InterruptedException {
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "virtual": virtual(count); break;
            case "exceptions": exceptions(count); break;
            case "recursion": sum = fib(count); break;
            case "threads": threads(count); break;
            case "running": leaveRunning(count); break;
            default: left(count);
        }
        System.out.println(leaf(sum));
    }
}
