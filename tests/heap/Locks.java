import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;

import bprof.Profiler;

/** Makes threads wait for monitors a known number of times, each for at least HOLD_MS. */
public final class Locks {
    static final int HOLD_MS = 20;
    static final int[] ARRAY = {0};
    static final Account ACCOUNT = new Account();
    static ThreadFactory factory = Thread::new;

    static final class Account {
        int balance;

        synchronized void deposit() {
            balance++; // in deposit
        }
    }

    private Locks() {
    }

    static void block() {
        synchronized (ARRAY) { // in block
            ARRAY[0]++;
        }
    }

    static void teller() {
        ACCOUNT.deposit();
    }

    static void machine() {
        ACCOUNT.deposit();
    }

    /** The thread may be blocked on its way to the task, so it says when it is there. */
    static Thread startBlocked(String name, Runnable task) throws InterruptedException {
        CountDownLatch near = new CountDownLatch(1);
        Thread thread = factory.newThread(() -> {
            near.countDown();
            task.run();
        });
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        near.await();
        while (thread.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        Thread.sleep(HOLD_MS);
        return thread;
    }

    static void contend(int times, Object monitor, String name, Runnable task) throws Exception {
        task.run();
        for (int i = 0; i < times; i++) {
            Thread thread;
            synchronized (monitor) {
                thread = startBlocked(name, task);
            }
            thread.join();
        }
    }

    static void sessions() throws Exception {
        contend(1, ARRAY, "early", Locks::block);
        Profiler.start("monitor=y");
        contend(2, ARRAY, "first", Locks::block);
        Profiler.stop();
        contend(1, ARRAY, "stopped", Locks::block);
        Profiler.start();
        contend(3, ARRAY, "second", Locks::block);
        Profiler.dump("first.hprof");
        Profiler.reset();
        contend(1, ARRAY, "third", Locks::block);
        Profiler.dump("second.hprof");
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("sessions")) {
            sessions();
            return;
        }
        if (args[0].equals("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory")
                .invoke(builder);
        }
        contend(4, ARRAY, "blocker", Locks::block);
        contend(3, ACCOUNT, "teller", Locks::teller);
        contend(2, ACCOUNT, "machine", Locks::machine);
    }
}
