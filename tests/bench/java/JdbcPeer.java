import dev.ferry.bench.Functions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/** DuckDB's JDBC driver with the benchmark's functions. It answers each query with one number. */
public final class JdbcPeer {
  private JdbcPeer() {}

  private static DuckDBScalarFunctionBuilder function(String name, Class<?>... types)
      throws SQLException {
    return DuckDBFunctions.scalarFunction()
        .withName(name)
        .withParameters(types)
        .withReturnType(types[0])
        .withVolatile();
  }

  private static void plus(DuckDBDataChunkReader in, DuckDBWritableVector out) {
    DuckDBReadableVector a = in.vector(0);
    DuckDBReadableVector b = in.vector(1);
    for (int row = 0, rows = (int) in.rowCount(); row < rows; row++) {
      out.setLong(row, Functions.plus(a.getLong(row), b.getLong(row)));
    }
  }

  private static void mask(DuckDBDataChunkReader in, DuckDBWritableVector out) {
    DuckDBReadableVector emails = in.vector(0);
    String[] masked = new String[(int) in.rowCount()];
    for (int row = 0; row < masked.length; row++) {
      masked[row] = Functions.mask(emails.getString(row));
    }
    out.setStrings(0, masked);
  }

  public static void main(String[] arguments) throws IOException, SQLException {
    try (Connection db = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = db.createStatement()) {
      statement.execute("SET threads = 1");
      statement.execute("CREATE VIEW t AS FROM '" + arguments[0].replace("'", "''") + "'");
      function("plus", long.class, long.class).withLongFunction(Functions::plus).register(db);
      function("plus_vectors", long.class, long.class)
          .withVectorizedFunction(JdbcPeer::plus)
          .register(db);
      function("mask", String.class).withFunction(Functions::mask).register(db);
      function("mask_vectors", String.class).withVectorizedFunction(JdbcPeer::mask).register(db);
      var queries = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String query = queries.readLine(); query != null; query = queries.readLine()) {
        try (ResultSet result = statement.executeQuery(query)) {
          result.next();
          System.out.println(result.getString(1));
        }
      }
    }
  }
}
