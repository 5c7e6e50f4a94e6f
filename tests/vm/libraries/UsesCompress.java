import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Random;

import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.utils.IOUtils;

/** Compresses text with bzip2, and expands it, whole and damaged. */
public final class UsesCompress {
    private UsesCompress() {
    }

    public static void main(String[] args) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Random random = new Random(1);
        try (OutputStream out = new BZip2CompressorOutputStream(packed, 1)) {
            for (int i = 0; i < 300; i++) {
                out.write(("word" + random.nextInt(40) + " ").getBytes("UTF-8"));
            }
        }
        for (int damaged : new int[] {-1, 20, 60, 200}) {
            byte[] bytes = packed.toByteArray();
            if (damaged >= 0) {
                bytes[damaged] ^= 0x55;
            }
            try {
                System.out.println(IOUtils.toByteArray(
                        new BZip2CompressorInputStream(new ByteArrayInputStream(bytes))).length);
            } catch (IOException e) {
                System.out.println(e);
            }
        }
    }
}
