import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shelves ROUNDS. Java 1.4, for CVM: most of its work is done by classes in ROM. */
public class Shelves {
    static int size = down(3) + 200;

    static int down(int n) {
        if (n == 0) {
            return 0;
        }
        return down(n - 1);
    }

    static int loop(int n) {
        do {
            n--;
        } while (n > 0);
        return n;
    }

    static int pick(List list, int index) {
        try {
            switch (index % 3) {
                case 0:
                    return ((Integer) list.get(index)).intValue();
                case 1:
                    return 1 / loop(3);
                default:
                    return ((Integer) list.get(-index - 1000 * size)).intValue();
            }
        } catch (RuntimeException e) {
            return down(2);
        }
    }

    static String fill() {
        List list = new ArrayList();
        Map map = new HashMap();
        for (int i = 0; i < size; i++) {
            list.add(new Integer(i * 7919 % size));
        }
        Collections.sort(list);
        for (int i = 0; i < size; i++) {
            map.put("key" + i % 50, new Integer(pick(list, i)));
        }
        return map.size() + " " + map.get("key1");
    }

    public static void main(String[] args) {
        String result = "";
        for (int rounds = Integer.parseInt(args[0]); rounds > 0; rounds--) {
            result = fill();
        }
        System.out.println("checksum " + result);
    }
}
