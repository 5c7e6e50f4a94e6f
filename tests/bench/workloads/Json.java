import com.google.gson.Gson;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Writes objects as JSON with Gson, and reads them back as objects and as a tree. */
final class Json implements Workload {
    private final Gson gson = new Gson();
    private final Order[] orders = new Order[15_000];

    Json() {
        Random random = new Random(1);
        for (int id = 0; id < orders.length; id++) {
            Order order = new Order();
            order.id = id;
            order.customer = "customer \"" + random.nextInt(1000) + "\"";
            order.paid = random.nextBoolean();
            for (int count = random.nextInt(6); count >= 0; count--) {
                Item item = new Item();
                item.name = "item " + random.nextInt(500);
                item.price = random.nextInt(10_000) / 100.0;
                order.items.add(item);
            }
            orders[id] = order;
        }
    }

    @Override
    public long run() {
        String text = gson.toJson(orders);
        long sum = JsonParser.parseString(text).toString().hashCode();
        for (Order order : gson.fromJson(text, Order[].class)) {
            sum = sum * 31 + order.id + order.customer.hashCode() + order.items.size();
        }
        return sum;
    }

    private static final class Order {
        int id;
        String customer;
        boolean paid;
        List<Item> items = new ArrayList<>();
    }

    private static final class Item {
        String name;
        double price;
    }
}
