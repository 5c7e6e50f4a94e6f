import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** Links, and so verifies, each class named on stdin. Prints a line for each: its name and fate. */
public final class LinkAll {
    private LinkAll() {
    }

    private static String link(String name) {
        try {
            // HotSpot links a class before it lists its members. Only public ones are resolved.
            Class.forName(name, false, LinkAll.class.getClassLoader()).getConstructors();
            return "linked";
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            return e.toString().replaceAll("\\s+", " ");
        }
    }

    public static void main(String[] args) throws IOException {
        BufferedReader names = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        StringBuilder fates = new StringBuilder();
        for (String name = names.readLine(); name != null; name = names.readLine()) {
            fates.append(name).append('\t').append(link(name)).append('\n');
        }
        System.out.print(fates);
    }
}
