import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Corrects misspelt place names by searching a gazetteer for the nearest one. */
public final class Demo {
    private static final String[] PREFIXES = {"", "East ", "Great ", "Little ", "Old "};
    private static final String[] STEMS = {
        "Ash", "Black", "Brad", "Burn", "Chester", "Elm", "Fair", "Green", "Hazel", "King",
        "Lang", "Marsh", "Mill", "Oak", "Red", "Shep", "Stan", "Thorn", "Whit", "Wood",
    };
    private static final String[] ENDINGS = {
        "borough", "bridge", "bury", "dale", "field", "ford", "ham", "stead", "ton", "worth",
    };

    private final List<String> places = new ArrayList<>();

    private Demo() {
        for (String prefix : PREFIXES) {
            for (String stem : STEMS) {
                for (String ending : ENDINGS) {
                    places.add(prefix + stem + ending); // expect 1000
                }
            }
        }
    }

    /** How many letters must be inserted, deleted or replaced to turn one word into the other. */
    private static int distance(String from, String to) {
        int[] row = new int[to.length() + 1]; // expect 200000
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int cost = from.charAt(i) == to.charAt(j - 1) ? diagonal : diagonal + 1;
                diagonal = row[j];
                if (row[j] < cost || row[j - 1] < cost) {
                    cost = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
                }
                row[j] = cost;
            }
        }
        return row[to.length()];
    }

    private String nearest(String typed) {
        String best = null; // expect 200
        int shortest = Integer.MAX_VALUE;
        for (String place : places) {
            int distance = distance(typed, place); // expect 200000
            if (distance < shortest) {
                shortest = distance;
                best = place;
            }
        }
        return best;
    }

    private static String misspell(String word, Random random) {
        StringBuilder typed = new StringBuilder(word);
        typed.setCharAt(random.nextInt(typed.length()), (char) ('a' + random.nextInt(26)));
        return typed.deleteCharAt(random.nextInt(typed.length())).toString();
    }

    public static void main(String[] args) {
        int names = args.length > 0 ? Integer.parseInt(args[0]) : 200;
        Demo demo = new Demo();
        Random random = new Random(1);
        Map<String, Integer> outcomes = new TreeMap<>();
        for (int i = 0; i < names; i++) {
            String meant = demo.places.get(random.nextInt(demo.places.size())); // expect 200
            String guess = demo.nearest(misspell(meant, random));
            outcomes.merge(guess.equals(meant) ? "corrected" : "mistaken", 1, Integer::sum);
        }
        System.out.println(names + " misspelt place names: " + outcomes); // expect 1
    }
}
