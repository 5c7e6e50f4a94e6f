import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;

/** Runs the same code beneath {@code phase} and, unless told "only", outside it as well. */
public final class Scopes {
    private static boolean outsideToo;

    private Scopes() {
    }

    static final class Work {
        private Work() {
        }

        static int sum(int n) {
            int sum = 0;
            for (int i = 0; i < n; i++) {
                sum += i % 3 == 0 ? square(i) : 1;
            }
            return sum;
        }

        static int square(int i) {
            return i * i;
        }

        static void nap() {
            try {
                Thread.sleep(1);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }

        static int phase(int depth, Runnable meanwhile) {
            int sum = sum(10);
            if (depth > 0) {
                sum += phase(depth - 1, meanwhile);
            } else {
                meanwhile.run();
            }
            return sum + sum(5);
        }
    }

    static class Plain {
        Plain() {
            Work.sum(7);
        }
    }

    static final class Derived extends Plain {
        Derived() {
            Work.sum(1000);
        }
    }

    static void outside() {
        if (outsideToo) {
            Work.sum(100);
        }
    }

    static void round(int i) {
        outside();
        try {
            Work.phase(i % 3, () -> {
                if (i % 4 == 0) {
                    throw new IllegalStateException();
                }
            });
        } catch (IllegalStateException e) {
            outside();
        }
        outside();
    }

    static void sleepyRound() {
        outside();
        Work.phase(1, Work::nap);
        if (outsideToo) {
            Work.nap();
        }
        outside();
    }

    static void inThreads(ThreadFactory factory, int count) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(factory.newThread(Scopes::sleepyRound));
            threads.get(i).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory")
            .invoke(builder);
    }

    public static void main(String[] args) throws Exception {
        outsideToo = !args[0].equals("only");
        if (args[0].equals("constructors")) {
            new Derived();
            return;
        }
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            round(i);
        }
        inThreads(args.length > 2 ? virtualThreads() : Thread::new, 20);
        outside();
        Work.phase(2, () -> System.exit(3));
    }
}
