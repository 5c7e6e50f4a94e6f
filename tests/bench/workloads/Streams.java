import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Word statistics with the JDK's streams and collections. */
final class Streams implements Workload {
    private final List<String> words = new ArrayList<>();

    Streams() throws IOException {
        for (String text : Corpus.read("java/util").values()) {
            for (Object word : Collections.list(new StringTokenizer(text, " \n*/.,;(){}<>@"))) {
                words.add((String) word);
            }
        }
    }

    @Override
    public long run() {
        Map<String, Long> counts = words.stream()
            .map(String::toLowerCase)
            .collect(Collectors.groupingBy(word -> word, Collectors.counting()));
        List<String> ranking = counts.keySet().stream()
            .sorted(Comparator.<String, Long>comparing(counts::get).thenComparing(word -> word))
            .collect(Collectors.toList());
        Map<Integer, TreeSet<String>> byLength = words.stream()
            .filter(word -> Character.isLetter(word.charAt(0)))
            .collect(Collectors.groupingBy(
                String::length, TreeMap::new, Collectors.toCollection(TreeSet::new)));
        long vowels = words.stream()
            .flatMapToInt(String::chars)
            .filter(letter -> "aeiou".indexOf(letter) >= 0)
            .count();
        return (ranking.hashCode() * 31L + byLength.hashCode()) * 31 + vowels;
    }
}
