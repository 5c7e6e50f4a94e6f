import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.utils.IOUtils;

/** Compresses the sources of java.io, and expands them again. */
final class Bzip2 implements Workload {
    private final byte[] text =
        String.join("", Corpus.read("java/io").values()).getBytes(StandardCharsets.UTF_8);

    Bzip2() throws IOException {
    }

    @Override
    public long run() throws IOException {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        try (OutputStream out = new BZip2CompressorOutputStream(buffer)) {
            out.write(text);
        }
        byte[] packed = buffer.toByteArray();
        try (InputStream in = new BZip2CompressorInputStream(new ByteArrayInputStream(packed))) {
            if (!Arrays.equals(text, IOUtils.toByteArray(in))) {
                throw new AssertionError("the text changed");
            }
        }
        return Arrays.hashCode(packed);
    }
}
