import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jacoco.cli.internal.core.instr.Instrumenter;
import org.jacoco.cli.internal.core.runtime.OfflineInstrumentationAccessGenerator;

/** The counterpart of crw-speed.c, over the instrumenter in jacococli.jar. */
public final class JacocoSpeed {
    public static void main(String[] args) throws IOException {
        List<byte[]> classes = new ArrayList<>();
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        while (in.available() > 0) {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            classes.add(bytes);
        }
        Instrumenter instrumenter = new Instrumenter(new OfflineInstrumentationAccessGenerator());
        for (int passes = Integer.parseInt(args[0]); passes > 0; passes--) {
            long start = System.nanoTime();
            for (byte[] bytes : classes) {
                instrumenter.instrument(bytes, "a class");
            }
            System.out.println("iteration " + (System.nanoTime() - start));
        }
    }
}
