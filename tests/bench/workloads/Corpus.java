import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Real text for the workloads: files of the JDK source archive named by bench.sources. */
final class Corpus {
    /** The text, by name, of the files of java.base that are directly in these folders. */
    static SortedMap<String, String> read(String... folders) throws IOException {
        SortedMap<String, String> files = new TreeMap<>();
        try (ZipFile zip = new ZipFile(System.getProperty("bench.sources"))) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (!entry.isDirectory() && isIn(entry.getName(), folders)) {
                    byte[] bytes = new byte[(int) entry.getSize()];
                    new DataInputStream(zip.getInputStream(entry)).readFully(bytes);
                    files.put(entry.getName(), new String(bytes, StandardCharsets.UTF_8));
                }
            }
        }
        if (files.isEmpty()) {
            throw new IOException("no sources in " + folders[0]);
        }
        return files;
    }

    private static boolean isIn(String name, String... folders) {
        for (String folder : folders) {
            String prefix = "java.base/" + folder + "/";
            if (name.startsWith(prefix) && name.indexOf('/', prefix.length()) < 0) {
                return true;
            }
        }
        return false;
    }
}
