import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;

/** A Java agent and its program: retransforms Plugin, then redefines it with the file args[0]. */
public final class Redefiner implements ClassFileTransformer {
    private static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new Redefiner(), true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
            byte[] bytes) {
        return "Plugin".equals(name) ? bytes.clone() : null;
    }

    public static void main(String[] args) throws Exception {
        Plugin plugin = new Plugin();
        System.out.println(plugin.applyAsInt(10));
        for (int i = 0; i < 3; i++) {
            instrumentation.retransformClasses(Plugin.class, Redefiner.class, Thread.class);
            System.out.println(plugin.applyAsInt(10));
        }
        byte[] changed = Files.readAllBytes(Paths.get(args[0]));
        instrumentation.redefineClasses(new ClassDefinition(Plugin.class, changed));
        System.out.println(plugin.applyAsInt(7));
        instrumentation.retransformClasses(Plugin.class);
        System.out.println(plugin.applyAsInt(7));
    }
}
