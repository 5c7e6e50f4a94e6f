import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;

import org.graalvm.visualvm.lib.jfluid.results.CCTNode;
import org.graalvm.visualvm.lib.jfluid.results.cpu.CPUResultsSnapshot;
import org.graalvm.visualvm.lib.jfluid.results.cpu.FlatProfileContainer;
import org.graalvm.visualvm.lib.jfluid.results.cpu.PrestimeCPUCCTNode;
import org.graalvm.visualvm.lib.profiler.LoadedSnapshot;

/** Loads a snapshot as VisualVM does, and prints its threads and hot spots, with tabs between. */
public final class OpenSnapshot {
    private static final int ALL_THREADS = -1;

    private OpenSnapshot() {
    }

    public static void main(String[] args) throws IOException {
        LoadedSnapshot loaded = LoadedSnapshot.loadSnapshot(
            new DataInputStream(new BufferedInputStream(new FileInputStream(args[0]))));
        CPUResultsSnapshot snapshot = (CPUResultsSnapshot) loaded.getSnapshot();
        StringBuilder out = new StringBuilder();
        out.append("kind\t" + loaded.getSettings().getCPUProfilingType() + "\n");
        out.append("comment\t" + loaded.getUserComments().replace('\n', ' ') + "\n");
        for (CCTNode child : snapshot.getRootNode(0).getChildren()) {
            PrestimeCPUCCTNode thread = (PrestimeCPUCCTNode) child;
            out.append("thread\t" + thread.getNodeName() + "\t" + thread.getTotalTime0() + "\n");
        }
        FlatProfileContainer flat = snapshot.getFlatProfile(ALL_THREADS, 0);
        for (int i = 0; i < flat.getNRows(); i++) {
            String[] name = snapshot.getMethodClassNameAndSig(flat.getMethodIdAtRow(i), 0);
            out.append("method\t" + name[0] + "." + name[1] + name[2] + "\t"
                + flat.getNInvocationsAtRow(i) + "\t" + flat.getTimeInMcs0AtRow(i) + "\t"
                + flat.getTotalTimeInMcs0AtRow(i) + "\n");
        }
        for (int level = 1; level <= 2; level++) {
            out.append("groups\t" + snapshot.getFlatProfile(ALL_THREADS, level).getNRows() + "\n");
        }
        System.out.write(out.toString().getBytes("UTF-8"));
        System.out.flush();
    }
}
