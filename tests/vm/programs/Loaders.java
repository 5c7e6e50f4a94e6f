import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs Plugin from the class file args[1] in loaders of the kind that args[0] names. */
public final class Loaders extends ClassLoader {
    private final Predicate<String> forwards;

    private Loaders(Predicate<String> forwards) {
        super(null);
        this.forwards = forwards;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!forwards.test(name)) {
            throw new ClassNotFoundException(name);
        }
        return super.loadClass(name, resolve);
    }

    private static WeakReference<Object> use(byte[] bytes, Predicate<String> forwards) {
        Loaders loader = new Loaders(forwards);
        try {
            Class<?> type = loader.defineClass(null, bytes, 0, bytes.length);
            IntUnaryOperator plugin = (IntUnaryOperator) type.getConstructor().newInstance();
            System.out.println(plugin.applyAsInt(10));
        } catch (ReflectiveOperationException | LinkageError e) {
            System.out.println(e);
        }
        return new WeakReference<>(loader);
    }

    private static void unload(byte[] bytes) throws InterruptedException {
        List<WeakReference<Object>> loaders = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            loaders.add(use(bytes, name -> true));
        }
        for (int i = 0; i < 50 && !loaders.isEmpty(); i++) {
            System.gc();
            Thread.sleep(10);
            loaders.removeIf(loader -> loader.get() == null);
        }
        System.out.println(loaders.size() + " loaders are left");
    }

    private static void damage(byte[] bytes) {
        for (int size = 0; size < bytes.length; size += 7) {
            use(Arrays.copyOf(bytes, size), name -> true);
        }
        use(Arrays.copyOf(bytes, bytes.length + 1), name -> true);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        byte[] bytes = Files.readAllBytes(Paths.get(args[1]));
        List<String> allowed = Arrays.asList("java.lang.Object", IntUnaryOperator.class.getName());
        switch (args[0]) {
            case "java-only": use(bytes, name -> name.startsWith("java.")); break;
            case "allow-list": use(bytes, allowed::contains); break;
            case "unload": unload(bytes); break;
            case "damage": damage(bytes); break;
            case "parallel":
                IntStream.range(0, 200).parallel().forEach(i -> use(bytes, name -> true));
                break;
            default:
                for (int i = 1; i < args.length; i++) {
                    use(Files.readAllBytes(Paths.get(args[i])), name -> true);
                }
        }
    }
}
