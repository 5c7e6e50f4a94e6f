/** Averages meter readings, some of them bad: exceptions that leave the middle of a block. */
public final class Readings {
    private static final String[] LINES = {"120/4", "90/0", "n/a", "75/3", null};

    private Readings() {
    }

    private static int average(String line) {
        int slash = line.indexOf('/'); // expect 1000
        String total = line.substring(0, slash); // expect 800
        int units = Integer.parseInt(total); // expect 800
        int days = Integer.parseInt(line.substring(slash + 1)); // expect 600
        int average = units / days; // expect 600
        return average; // expect 400
    }

    public static void main(String[] args) {
        int sum = 0;
        int rejected = 0;
        for (int i = 0; i < 1000; i++) {
            try {
                sum += average(LINES[i % LINES.length]); // expect 1000
            } catch (RuntimeException e) {
                rejected++; // expect 600
            }
        }
        System.out.println("sum " + sum + ", rejected " + rejected);
    }
}
