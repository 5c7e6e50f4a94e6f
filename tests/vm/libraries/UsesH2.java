import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** Fills and queries a database in memory, with some statements that fail. */
public final class UsesH2 {
    private static final String[] SCRIPT = {
        "create table town(id int primary key, name varchar(20), people decimal(9, 1))",
        "insert into town select x, 'town ' || mod(x * 7, 13), x * 1.5 from system_range(1, 60)",
        "create index by_name on town(name)",
        "insert into town values(1, 'twice', 0)",
        "select name, sum(people) from town where name like '%1%' group by name order by 2",
        "select count(*) from town a join town b on a.name = b.name where a.id < b.id",
        "select 1 / (id - 9) from town",
        "select from where",
    };

    private UsesH2() {
    }

    public static void main(String[] args) throws SQLException {
        try (Connection connection = new org.h2.Driver().connect("jdbc:h2:mem:", new Properties());
                Statement statement = connection.createStatement()) {
            for (String sql : SCRIPT) {
                try {
                    ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null;
                    while (rows != null && rows.next()) {
                        System.out.println(rows.getString(1));
                    }
                } catch (SQLException e) {
                    System.out.println(e.getErrorCode());
                }
            }
        }
    }
}
