import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Vector;

/** Does what each line of its input says, and answers with one line. It is Java 1.4, for CVM. */
public class Puppet {
    static final Object BED = new Object();
    static final Vector RUNNERS = new Vector();
    static volatile boolean running;
    static int sink;

    /** Ten instructions, with no branch. */
    static int unit(int n) {
        return (n + 1) * (n + 2) + n;
    }

    static void work(int calls) {
        for (int i = 0; i < calls; i++) {
            sink += unit(i);
        }
    }

    static int outer(int n) {
        return inner(n) + 1;
    }

    static int inner(int n) {
        return n % 3 == 0 ? n : -n;
    }

    /** A thread that stays in one frame, busy or asleep, until "rest". */
    static final class Runner extends Thread {
        boolean sleeps;
        volatile long laps;

        void spin() throws InterruptedException {
            while (running) {
                sink += outer((int) laps);
                if (++laps % 2000 == 0) {
                    sleep(1);
                }
            }
        }

        void doze() throws InterruptedException {
            synchronized (BED) {
                for (laps++; running;) {
                    BED.wait();
                }
            }
        }

        public void run() {
            try {
                if (sleeps) {
                    doze();
                } else {
                    spin();
                }
            } catch (InterruptedException e) {
                e.printStackTrace();
            }
        }
    }

    static void begin(boolean sleeps) throws InterruptedException {
        Runner runner = new Runner();
        runner.sleeps = sleeps;
        running = true;
        RUNNERS.add(runner);
        runner.start();
        await(runner, 0);
    }

    static void await(Runner runner, long laps) throws InterruptedException {
        while (runner.laps <= laps) {
            Thread.sleep(1);
        }
    }

    /** Returns the laps of all runners. */
    static long rest() throws InterruptedException {
        synchronized (BED) {
            running = false;
            BED.notifyAll();
        }
        long laps = 0;
        while (!RUNNERS.isEmpty()) {
            Runner runner = (Runner) RUNNERS.remove(0);
            runner.join();
            laps += runner.laps;
        }
        return laps;
    }

    static String obey(String verb, String argument) throws Exception {
        if (verb.equals("work")) {
            work(Integer.parseInt(argument));
        } else if (verb.equals("spin") || verb.equals("doze")) {
            begin(verb.equals("doze"));
        } else if (verb.equals("lap")) {
            Runner first = (Runner) RUNNERS.get(0);
            await(first, first.laps + 1);
        } else if (verb.equals("rest")) {
            return String.valueOf(rest());
        } else if (verb.equals("child")) {
            Process child = Runtime.getRuntime().exec(new String[] {"sh", "-c", argument});
            return new BufferedReader(new InputStreamReader(child.getInputStream())).readLine();
        } else if (verb.equals("exit")) {
            System.exit(Integer.parseInt(argument));
        } else {
            return obeyMore(verb, argument);
        }
        return "ok";
    }

    /** Any other verb is CLASS.METHOD, of a static method that takes a string. */
    static String obeyMore(String verb, String argument) throws Exception {
        int dot = verb.indexOf('.');
        return String.valueOf(Class.forName(verb.substring(0, dot))
            .getMethod(verb.substring(dot + 1), new Class[] {verb.getClass()})
            .invoke(null, new Object[] {argument}));
    }

    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            int space = line.indexOf(' ');
            System.out.println(space < 0 ? obey(line, "")
                : obey(line.substring(0, space), line.substring(space + 1)));
        }
        rest();
    }
}
