import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** Fills an in-memory shop database, updates it, and queries it by key and in bulk. */
final class H2 implements Workload {
    private static final int CUSTOMERS = Workload.scaled(1000);
    private static final int ORDERS = Workload.scaled(10_000);
    private static final String[] REPORTS = {
        "SELECT c.city, COUNT(*), SUM(o.cents) FROM orders o JOIN customers c"
            + " ON c.id = o.customer GROUP BY c.city ORDER BY c.city",
        "SELECT id, cents FROM orders WHERE item LIKE '%7%' ORDER BY cents DESC, id LIMIT 100",
        "SELECT name FROM customers c WHERE"
            + " (SELECT MAX(cents) FROM orders WHERE customer = c.id) > 9900 ORDER BY name",
    };

    @Override
    public long run() throws SQLException {
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:");
             Statement sql = db.createStatement()) {
            sql.execute("CREATE TABLE customers(id INT PRIMARY KEY, name VARCHAR, city VARCHAR)");
            sql.execute("CREATE TABLE orders(id INT PRIMARY KEY,"
                + " customer INT REFERENCES customers, item VARCHAR, cents INT)");
            db.setAutoCommit(false);
            fill(db);
            sql.execute("UPDATE orders SET cents = cents - 50 WHERE MOD(id, 5) = 0");
            sql.execute("DELETE FROM orders WHERE cents < 500");
            db.commit();
            long sum = lookUp(db);
            for (String report : REPORTS) {
                sum = sum * 31 + checksum(sql.executeQuery(report));
            }
            return sum;
        }
    }

    private static void fill(Connection db) throws SQLException {
        Random random = new Random(1);
        try (PreparedStatement add = db.prepareStatement("INSERT INTO customers VALUES(?,?,?)")) {
            for (int id = 0; id < CUSTOMERS; id++) {
                add.setInt(1, id);
                add.setString(2, "customer " + id);
                add.setString(3, "city " + random.nextInt(40));
                add.executeUpdate();
            }
        }
        try (PreparedStatement add = db.prepareStatement("INSERT INTO orders VALUES(?,?,?,?)")) {
            for (int id = 0; id < ORDERS; id++) {
                add.setInt(1, id);
                add.setInt(2, random.nextInt(CUSTOMERS));
                add.setString(3, "item " + random.nextInt(500));
                add.setInt(4, random.nextInt(10_000));
                add.executeUpdate();
                if (id % 100 == 99) {
                    db.commit();
                }
            }
        }
    }

    private static long lookUp(Connection db) throws SQLException {
        long sum = 0;
        try (PreparedStatement find =
                 db.prepareStatement("SELECT * FROM orders WHERE customer = ? ORDER BY id")) {
            for (int id = 0; id < CUSTOMERS; id++) {
                find.setInt(1, id);
                sum = sum * 31 + checksum(find.executeQuery());
            }
        }
        return sum;
    }

    private static long checksum(ResultSet rows) throws SQLException {
        long sum = 0;
        int columns = rows.getMetaData().getColumnCount();
        while (rows.next()) {
            for (int column = 1; column <= columns; column++) {
                sum = sum * 31 + rows.getString(column).hashCode();
            }
        }
        rows.close();
        return sum;
    }
}
