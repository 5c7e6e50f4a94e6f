import java.io.File;
import java.io.IOException;
import java.util.List;

import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;

/** Prints what VisualVM's library finds of Graph's objects. */
public final class FindGraph {
    private FindGraph() {
    }

    private static String text(Instance string) {
        StringBuilder text = new StringBuilder();
        for (String unit : ((PrimitiveArrayInstance) string.getValueOfField("value")).getValues()) {
            text.append(unit.length() == 1 ? unit.charAt(0) : (char) Integer.parseInt(unit));
        }
        return text.toString();
    }

    public static void main(String[] args) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        heap.getSummary();
        heap.getGCRoots();
        heap.getBiggestObjectsByRetainedSize(1);
        JavaClass graph = heap.getJavaClassByName("Graph");
        Instance root = (Instance) graph.getValueOfStaticField("root");
        for (String field : "flag small letter medium number wide single real".split(" ")) {
            System.out.print(root.getValueOfField(field) + " ");
        }
        Instance link = (Instance) root.getValueOfField("link");
        List<String> large = ((PrimitiveArrayInstance) root.getValueOfField("large")).getValues();
        List<Instance> many = ((ObjectArrayInstance) root.getValueOfField("many")).getValues();
        Instance local = heap.getJavaClassByName("Graph$Local").getInstances().get(0);
        System.out.println(text((Instance) root.getValueOfField("text")));
        System.out.println(graph.getValueOfStaticField("SERIAL") + " " + large.size() + " "
            + large.get(99999) + " " + link.equals(many.get(2999)) + " "
            + root.equals(link.getValueOfField("link")) + " " + local.getValueOfField("number")
            + " " + local.isGCRoot() + " " + (root.getRetainedSize() > 400000));
        JavaClass garbage = heap.getJavaClassByName("Graph$Garbage");
        System.out.println("garbage " + garbage.getInstancesCount());
    }
}
