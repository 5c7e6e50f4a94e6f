import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Reads class names, and prints their native methods that the JDK declares as intrinsics. */
public final class IntrinsicNatives {
    private IntrinsicNatives() {
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String name = in.readLine(); name != null; name = in.readLine()) {
            for (Method method : Class.forName(name, false, null).getDeclaredMethods()) {
                if (Modifier.isNative(method.getModifiers())
                        && Arrays.toString(method.getAnnotations()).contains("IntrinsicCand")) {
                    System.out.println(name + "." + method.getName());
                }
            }
        }
    }
}
