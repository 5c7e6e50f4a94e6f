import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Calls every member of a generated class args[0], the same in each of args[1] rounds. */
public class Tangles {
    static final RuntimeException SHARED = new IllegalStateException();
    static final int[] CELLS = new int[14];

    Tangles(int n) {
        failOnZero(n);
    }

    static int failOnZero(int n) {
        if (n == 0) {
            throw SHARED;
        }
        return n;
    }

    private static int call(Executable member, int n) throws ReflectiveOperationException {
        try {
            if (member instanceof Method) {
                return (Integer) ((Method) member).invoke(null, 0, n, 1);
            }
            return ((Constructor<?>) member).newInstance(n, 1, null) == null ? 0 : 1;
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error) {
                throw e;
            }
            return e.getCause().getClass().getName().length();
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Class<?> type = Class.forName(args[0]);
        List<Executable> members = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
        members.addAll(Arrays.asList(type.getDeclaredConstructors()));
        members.sort(Comparator.comparing(Executable::toString));
        int sum = 0;
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            for (Executable member : members) {
                for (int n = 0; n < 12; n++) {
                    sum = sum * 31 + call(member, n);
                }
            }
        }
        System.out.println(sum);
    }
}
