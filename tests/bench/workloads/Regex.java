import java.io.IOException;
import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Searches and edits the sources of java.io with java.util.regex. */
final class Regex implements Workload {
    private static final Pattern COMMENT = Pattern.compile("/\\*.*?\\*/|//[^\n]*", Pattern.DOTALL);
    private static final Pattern[] SEARCHES = {
        Pattern.compile("(?:public|protected|private)\\s+(?:static\\s+)?[\\w<>\\[\\]]+ (\\w+)\\("),
        Pattern.compile("\\{@(?:link|code)\\s+([^}]+)}"),
        Pattern.compile("\\b(0x\\p{XDigit}+|\\d+(?:\\.\\d+)?)\\b"),
        Pattern.compile("(?i)\\b(\\w+exception)\\b"),
    };

    private final Collection<String> texts = Corpus.read("java/io").values();

    Regex() throws IOException {
    }

    @Override
    public long run() {
        long sum = 0;
        for (String text : texts) {
            sum = sum * 31 + COMMENT.matcher(text).replaceAll(" ").hashCode();
            for (Pattern search : SEARCHES) {
                Matcher match = search.matcher(text);
                while (match.find()) {
                    sum = sum * 31 + match.group(1).hashCode();
                }
            }
        }
        return sum;
    }
}
