import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/** Calls JNI methods of the library args[0] in the way that args[1] names, args[2] times. */
public final class Natives {
    /** Defined anew by many loaders. */
    public static final class Guest {
        public static native int changing(int value);
    }

    static native boolean echoBoolean(boolean value);

    static native byte echoByte(byte value);

    static native char echoChar(char value);

    static native short echoShort(short value);

    static native int echoInt(int value);

    static native long echoLong(long value);

    static native float echoFloat(float value);

    static native double echoDouble(double value);

    static native String[][] echoArrays(String[][] value);

    synchronized native Object receiver(int ignored);

    static native String many(boolean z, double d1, byte b, float f1, char c, double d2, short s,
            float f2, int i, double d3, long j, float f3, int[] array, double d4, byte b2, float f4,
            long j2, double d5, short s2, float f5, String text, char c2);

    static native double raise(Throwable thrown);

    static native int swapErrno(int value);

    static native void call(Runnable task);

    static native void nap(int ms);

    static native void stayAfter(Runnable task);

    static native int changing(int value);

    static native void bind(Class<?> owner, int factor);

    private static void check(boolean holds) {
        if (!holds) {
            throw new AssertionError();
        }
    }

    private static void values() {
        String[][] arrays = {{}};
        Natives instance = new Natives();
        check(echoBoolean(true) && !echoBoolean(false) && echoByte((byte) -128) == -128);
        check(echoChar('\uffff') == 0xffff && echoShort((short) -32768) == -32768);
        check(echoInt(1 << 31) == 1 << 31 && echoLong(Long.MIN_VALUE + 1) == -Long.MAX_VALUE);
        check(Float.floatToRawIntBits(echoFloat(Float.intBitsToFloat(0x7fc12345))) == 0x7fc12345);
        check(1 / echoDouble(-0.0) == Double.NEGATIVE_INFINITY);
        check(echoArrays(arrays) == arrays && echoArrays(null) == null);
        check(instance.receiver(0) == instance);
        check(many(true, 1.5, (byte) -2, 2.5f, '\ufffe', 3.5, (short) -3, 4.5f, -4, 5.5, 1L << 40,
                6.5f, new int[7], 7.5, (byte) -5, 8.5f, -1L << 41, 9.5, (short) -6, 10.5f, "abc",
                '\u8000').equals("1 1.5 -2 2.5 65534 3.5 -3 4.5 -4 5.5 1099511627776 6.5 7 7.5 -5"
                + " 8.5 -2199023255552 9.5 -6 10.5 3 32768"));
    }

    private static void pending() {
        Error thrown = new Error();
        try {
            call(() -> raise(thrown));
            check(false);
        } catch (Error e) {
            check(e == thrown);
        }
    }

    /** The VM itself may change errno between two calls, but seldom does. */
    private static void errno() {
        int kept = 0;
        for (int i = 0; i < 1000; i++) {
            kept += swapErrno(1001 + i) == 1000 + i ? 1 : 0;
        }
        check(kept > 900);
    }

    private static void nest(int depth) {
        if (depth == 0) {
            nap(100);
        } else {
            call(() -> nest(depth - 1));
        }
    }

    private static void rebind() {
        for (int factor : new int[] {2, 3, 0}) {
            bind(Natives.class, factor);
            check(changing(10) == (factor == 0 ? 11 : 10 * factor));
        }
    }

    private static void unload() throws Exception {
        URL[] path = {Natives.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Class<?> guest = loader.loadClass("Natives$Guest");
            bind(guest, 2);
            check(guest.getMethod("changing", int.class).invoke(null, 4).equals(8));
        }
        System.gc();
    }

    private static void threads() throws InterruptedException {
        Thread[] threads = new Thread[8];
        for (int t = 0; t < threads.length; t++) {
            threads[t] = new Thread(() -> {
                for (int i = 0; i < 2000; i++) {
                    check(echoInt(i) == i);
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void neverReturn() throws InterruptedException {
        CountDownLatch inside = new CountDownLatch(1);
        Thread thread = new Thread(() -> stayAfter(inside::countDown));
        thread.setDaemon(true);
        thread.start();
        inside.await();
        Thread.sleep(100);
        call(() -> System.exit(3));
    }

    /** The VM binds these as it starts, Object's before it can name any method. */
    private static void early() throws InterruptedException {
        synchronized (Natives.class) {
            Natives.class.wait(1);
            Natives.class.notifyAll();
            check(Thread.holdsLock(Natives.class));
        }
        LockSupport.parkNanos(1);
    }

    private static void callers() throws Exception {
        call(() -> System.out.println(Arrays.toString(new Error().getStackTrace())));
        System.out.println(MethodHandles.lookup().lookupClass());
        System.out.println(Class.forName("Natives$Guest"));
    }

    private static void polymorphic() throws Throwable {
        MethodHandle handle = MethodHandles.lookup().findStatic(Natives.class, "echoDouble",
                MethodType.methodType(double.class, double.class));
        check((double) handle.invokeExact(2.5) == 2.5 && handle.invoke(1).equals(1.0));
        try {
            MethodHandle.class.getMethod("invokeExact", Object[].class)
                    .invoke(handle, (Object) new Object[0]);
            check(false);
        } catch (InvocationTargetException e) {
            check(e.getCause() instanceof UnsupportedOperationException);
        }
    }

    private static void intrinsics() {
        check(System.nanoTime() != 0);
        new CRC32().update(1);
        new Adler32().update(new byte[1]);
    }

    private static void round(String how) throws Throwable {
        switch (how) {
            case "values": values(); pending(); break;
            case "errno": errno(); break;
            case "nest": nest(20); break;
            case "rebind": rebind(); break;
            case "unload": unload(); break;
            case "threads": threads(); break;
            case "stay": neverReturn(); break;
            case "early": early(); break;
            case "callers": callers(); break;
            case "polymorphic": polymorphic(); break;
            case "intrinsics": intrinsics(); break;
            default: check(false);
        }
    }

    public static void main(String[] args) throws Throwable {
        System.load(args[0]);
        int rounds = Integer.parseInt(args[2]);
        long start = System.nanoTime();
        for (String how : args[1].split(",")) {
            for (int i = 0; i < rounds; i++) {
                round(how);
            }
        }
        if (args[1].equals("nest")) {
            System.out.println(System.nanoTime() - start);
        }
    }
}
