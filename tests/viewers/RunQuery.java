import java.io.File;
import java.io.IOException;

import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.profiler.oql.engine.api.OQLEngine;
import org.graalvm.visualvm.lib.profiler.oql.engine.api.OQLException;

/** Runs queries on a dump with the engine of VisualVM's OQL console. A blank line ends each. */
public final class RunQuery {
    private RunQuery() {
    }

    public static void main(String[] args) throws IOException, OQLException {
        OQLEngine engine = new OQLEngine(HeapFactory.createHeap(new File(args[0])));
        for (int i = 1; i < args.length; i++) {
            engine.executeQuery(args[i], result -> {
                System.out.println(result);
                return false;
            });
            System.out.println();
        }
    }
}
