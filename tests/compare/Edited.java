import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/**
 * A program and its next version, which is this file without the marks of the lines that begin
 * "//+". That version moves every line, and renumbers the lambdas and the proxy class.
 */
public class Edited {
    //+ static int added(int n) {
    //+     return n + 1;
    //+ }

    static <T> T proxy(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(Edited.class.getClassLoader(),
                new Class<?>[] {type}, (self, method, arguments) -> arguments[0]));
    }

    static int repeat(int times, IntUnaryOperator step) {
        int value = 1;
        for (int i = 0; i < times; i++) {
            value = step.applyAsInt(value);
        }
        return value;
    }

    public static void main(String[] args) {
        //+ repeat(7, n -> added(n) - 9);
        //+ proxy(Runnable.class);
        repeat(100, n -> n * 3);
        repeat(2000, n -> n ^ n >> 1);
        repeat(50, proxy(IntUnaryOperator.class));
    }
}
