import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles the JDK's copy of ASM, from memory to memory. */
final class Javac implements Workload {
    private static final String ASM = "jdk/internal/org/objectweb/asm";

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final List<JavaFileObject> sources = new ArrayList<>();

    Javac() throws IOException {
        Corpus.read(ASM, ASM + "/signature", ASM + "/tree")
            .forEach((name, text) -> sources.add(source(name, text)));
    }

    @Override
    public long run() throws IOException {
        ByteArrayOutputStream classes = new ByteArrayOutputStream();
        StringWriter messages = new StringWriter();
        List<String> options = Arrays.asList("-g", "-proc:none");
        try (JavaFileManager files = writingTo(classes)) {
            if (!compiler.getTask(messages, files, null, options, null, sources).call()) {
                throw new AssertionError(messages);
            }
        }
        return Arrays.hashCode(classes.toByteArray());
    }

    private static JavaFileObject source(String name, String text) {
        return new SimpleJavaFileObject(URI.create("memory:/" + name), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    private JavaFileManager writingTo(OutputStream classes) {
        JavaFileManager standard = compiler.getStandardFileManager(null, null, null);
        return new ForwardingJavaFileManager<JavaFileManager>(standard) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:/" + name), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classes;
                    }
                };
            }
        };
    }
}
