import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Small programs whose use of time is known. The argument names one. */
public final class Scenes {
    private static volatile Object sink;
    private static Instrumentation instrumentation;

    private Scenes() {
    }

    static native void burnInC(int millis);

    /** Works and waits in system calls by turns, and returns how many of them were interrupted. */
    static native int pollInC(int turns);

    /** Takes over the signals that the agent may use, or only blocks them in this thread. */
    static native void takeSignals(boolean onlyBlock);

    static native int signalsSeen();

    static native void resetSignals();

    static native boolean setSmallSignalStack();

    /** Works on through the process's exit, which waits for it. */
    static native void workUntilExit();

    static native void exportedLoop();

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void redefineWork(String file) throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(file));
        instrumentation.redefineClasses(new ClassDefinition(Work.class, bytes));
    }

    static void crowd() throws InterruptedException {
        for (int i = 0; i < 300; i++) {
            start("idle", () -> {
                for (;;) {
                    LockSupport.park();
                }
            });
        }
        nap();
    }

    static void light() {
        Work.burn(200);
    }

    static void heavy() {
        Work.burn(600);
    }

    static void idle() {
        try {
            Selector.open().select();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    static void nap() throws InterruptedException {
        Thread.sleep(1000);
    }

    static void descend(int depth) {
        if (depth == 0) {
            Work.burn(200);
        } else {
            descend(depth - 1);
        }
    }

    static void wander(int depth) {
        if (depth == 0) {
            Work.burn(8);
        } else if (ThreadLocalRandom.current().nextBoolean()) {
            wander(depth - 1);
        } else {
            wander(depth - 1);
        }
    }

    static void fillTree() {
        for (int i = 0; i < 100; i++) {
            wander(10000);
        }
    }

    static void brief() {
        Work.burn(1);
    }

    static void touchPages() {
        ByteBuffer pages = ByteBuffer.allocateDirect(64 << 20);
        sink = pages;
    }

    static void litter() {
        Object[] kept = new Object[200000];
        for (int i = 0; i < 6000000; i++) {
            kept[i % kept.length] = new int[8];
        }
        System.gc();
        sink = kept;
    }

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void printProcessTicks() throws IOException {
        String[] stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat"))).split(" ");
        System.out.println(Long.parseLong(stat[13]) + Long.parseLong(stat[14]));
    }

    static void printThreads() {
        TreeSet<String> names = new TreeSet<>();
        Thread[] all = new Thread[100];
        int count = Thread.currentThread().getThreadGroup().getParent().enumerate(all);
        Arrays.stream(all, 0, count).forEach(thread -> names.add(thread.getName()));
        Thread.getAllStackTraces().keySet().forEach(thread -> names.add(thread.getName()));
        System.out.println(names + " " + new Thread().getName());
    }

    static void inC(String scene) {
        System.loadLibrary("sampled");
        if (scene.equals("burnInC")) {
            burnInC(300);
        } else if (scene.equals("pollInC")) {
            System.out.println(pollInC(300));
        } else if (scene.equals("resetSignals")) {
            resetSignals();
            heavy();
        } else if (scene.equals("smallSignalStack")) {
            System.out.println(setSmallSignalStack());
            light();
        } else if (scene.equals("workUntilExit")) {
            start("worker", Scenes::workUntilExit);
            light();
        } else {
            takeSignals(scene.equals("blockSignals"));
            light();
            int seen = signalsSeen();
            heavy();
            System.out.println(signalsSeen() - seen);
        }
    }

    public static void main(String[] args) throws Exception {
        Work.burn(1);
        switch (args[0]) {
            case "split":
                start("idle", Scenes::idle);
                start("helper", Scenes::light).join();
                heavy();
                break;
            case "nap":
                light();
                nap();
                break;
            case "redefine":
                light();
                redefineWork(args[1]);
                heavy();
                break;
            case "crowd":
                crowd();
                break;
            case "deep":
                descend(3000);
                break;
            case "fold":
                fillTree();
                heavy();
                break;
            case "replaceLibrary":
                System.load(args[1]);
                Files.delete(Paths.get(args[1]));
                Files.copy(Paths.get("/proc/self/exe"), Paths.get(args[1]));
                exportedLoop();
                break;
            case "brief":
                for (int i = 0; i < 600; i++) {
                    start("brief-" + i, Scenes::brief).join();
                }
                break;
            case "pages":
                touchPages();
                break;
            case "litter":
                litter();
                printProcessTicks();
                break;
            case "threads":
                printThreads();
                break;
            default:
                inC(args[0]);
        }
    }
}
