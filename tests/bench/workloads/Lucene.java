import java.io.IOException;
import java.util.Map;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.queryparser.classic.ParseException;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;

/** Indexes the paragraphs of java.util.concurrent's sources, then searches them. */
final class Lucene implements Workload {
    private static final String[] QUERIES = {
        "thread", "lock queue task", "+returns +null -throws", "\"the specified element\"",
        "\"thread interrupted\"~4", "compar*", "exceptoin~1", "+(timeout unit) +wait*",
    };

    private final Map<String, String> files = Corpus.read("java/util/concurrent");

    Lucene() throws IOException {
    }

    @Override
    public long run() throws IOException, ParseException {
        try (DirectoryReader reader = index()) {
            return search(new IndexSearcher(reader), Workload.scaled(20));
        }
    }

    DirectoryReader index() throws IOException {
        Directory directory = new ByteBuffersDirectory();
        try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig())) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                for (String paragraph : file.getValue().split("\n\n")) {
                    Document document = new Document();
                    document.add(new StringField("file", file.getKey(), Field.Store.YES));
                    document.add(new TextField("text", paragraph, Field.Store.NO));
                    writer.addDocument(document);
                }
            }
        }
        return DirectoryReader.open(directory);
    }

    static long search(IndexSearcher searcher, int rounds) throws IOException, ParseException {
        QueryParser parser = new QueryParser("text", new StandardAnalyzer());
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            for (String query : QUERIES) {
                for (ScoreDoc hit : searcher.search(parser.parse(query), 10).scoreDocs) {
                    sum = sum * 31 + hit.doc + searcher.doc(hit.doc).get("file").hashCode();
                }
            }
        }
        return sum;
    }
}
