import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.lucene.queryparser.classic.ParseException;
import org.apache.lucene.search.IndexSearcher;

/** Two threads run the same queries on one Lucene index, as a search server's threads do. */
final class TwoThreads implements Workload {
    private static final int ROUNDS = Workload.scaled(40);

    private final IndexSearcher searcher = new IndexSearcher(new Lucene().index());

    TwoThreads() throws IOException {
    }

    @Override
    public long run()
            throws IOException, ParseException, InterruptedException, ExecutionException {
        FutureTask<Long> other = new FutureTask<>(() -> Lucene.search(searcher, ROUNDS));
        new Thread(other).start();
        return Lucene.search(searcher, ROUNDS) * 31 + other.get();
    }
}
