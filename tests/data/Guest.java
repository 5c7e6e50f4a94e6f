import java.io.IOException;
import java.util.Arrays;

/** A program for `bprof run` to start. It calls work() once, then does as its arguments say. */
public final class Guest {
    private static int total;

    private Guest() {
    }

    private static void work() {
        for (int i = 0; i < 1000; i++) {
            total += i;
        }
    }

    private static void copyInput() throws IOException {
        for (int b = System.in.read(); b >= 0; b = System.in.read()) {
            System.out.write(b);
        }
        System.out.flush();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        work();
        if (args[0].equals("echo")) {
            copyInput();
            System.err.println("to stderr");
            System.exit(Integer.parseInt(args[1]));
        } else if (args[0].equals("wait")) {
            System.out.println("waiting");
            copyInput();
        } else if (args[0].equals("spawn")) {
            String[] command = Arrays.copyOfRange(args, 1, args.length);
            System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
        } else {
            System.out.println(System.getProperty("word"));
        }
    }
}
