import java.io.File;
import java.io.IOException;
import java.util.List;

import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;

/** Opens a dump as VisualVM's window does, and prints the methods and opcodes that it finds. */
public final class OpenHeap {
    private OpenHeap() {
    }

    private static String text(Instance object, String field) {
        Instance string = (Instance) object.getValueOfField(field);
        if (string == null) {
            return "";
        }
        List<String> units = ((PrimitiveArrayInstance) string.getValueOfField("value")).getValues();
        return String.join("", units);
    }

    public static void main(String[] args) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        heap.getSummary();
        heap.getGCRoots();
        Instance biggest = heap.getBiggestObjectsByRetainedSize(1).get(0);
        System.out.println("biggest\t" + biggest.getJavaClass().getName());
        for (Instance method : heap.getJavaClassByName("bprof.Method").getInstances()) {
            String owner = text((Instance) method.getValueOfField("owner"), "name");
            System.out.println(owner + "." + text(method, "name") + text(method, "descriptor")
                + "\t" + method.getValueOfField("bytecodes"));
        }
        for (Instance opcode : heap.getJavaClassByName("bprof.Opcode").getInstances()) {
            System.out.println(text(opcode, "name") + "\t" + opcode.getValueOfField("count"));
        }
    }
}
