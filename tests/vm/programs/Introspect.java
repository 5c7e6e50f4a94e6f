import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.TreeSet;

/** Prints what a program can see of itself: "members", "traces" or "messages", as args[0] says. */
public final class Introspect implements Serializable {
    private static Introspect none;
    private Introspect next;
    private int[][] grid = new int[2][];

    interface Named {
        default String name() {
            return "named";
        }
    }

    static final class Child extends ArrayList<String> implements Named {
        Child(int capacity) {
            super(capacity);
        }
    }

    private static void members() {
        for (Class<?> type : new Class<?>[] {Introspect.class, Named.class, Child.class,
            HashMap.class, Thread.class, Object.class}) {
            TreeSet<String> names = new TreeSet<>();
            for (Object[] members : new Object[][] {type.getDeclaredFields(),
                type.getDeclaredMethods(), type.getDeclaredConstructors(), type.getInterfaces()}) {
                for (Object member : members) {
                    names.add(member.toString());
                }
            }
            System.out.println(names + " " + ObjectStreamClass.lookup(type));
        }
        System.out.println(new Child(1).name());
        System.out.println(new TreeSet<>(Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName).collect(java.util.stream.Collectors.toList())));
    }

    private static int fail(int kind, Introspect parameter, long wide, String[] texts) {
        Introspect local = kind > 8 ? parameter : null;
        for (int i = 0; i < 2; i++) {
            switch (kind) {
                case 0: return local.grid.length;
                case 1: return parameter.next.next.hashCode();
                case 2: return parameter.grid[i + 1][0];
                case 3: return texts[i].length();
                case 4: return none.grid[0][0];
                case 5: return (wide > 0 ? local : none).hashCode();
                case 6: return System.getProperty("absent").length();
                case 7: synchronized (local) {
                    return 0;
                }
                case 8: return new Child(-1).size();
                case 9: return new HashMap<String, Byte>().computeIfAbsent("", Byte::valueOf);
                case 10: return new ArrayList<>((List<String>) null).size();
                case 11: return new String((char[]) null).length();
                default: wide /= i;
            }
        }
        return 0;
    }

    private static int readsParameter(int kind, Object parameter) {
        return kind + parameter.hashCode();
    }

    private static void print(boolean trace, Runnable failing) {
        try {
            failing.run();
        } catch (RuntimeException e) {
            System.out.println(trace ? Arrays.toString(Arrays.stream(e.getStackTrace())
                    .filter(frame -> !frame.getClassName().contains("$$Lambda")).toArray()) : e);
        }
    }

    public static void main(String[] args) {
        if (args[0].equals("members")) {
            members();
            return;
        }
        boolean trace = args[0].equals("traces");
        for (int i = 0; i < 13; i++) {
            int kind = i;
            print(trace, () -> fail(kind, new Introspect(), 1, new String[1]));
        }
        print(trace, () -> readsParameter(1, null));
    }
}
