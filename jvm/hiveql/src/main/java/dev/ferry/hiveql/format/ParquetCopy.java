package dev.ferry.hiveql.format;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Parquet through DuckDB's writer, for the types that it stores as Hive does. Its decimals and
 * timestamps are not among them, and Hive cannot read those.
 */
final class ParquetCopy {
  private ParquetCopy() {}

  /** False, with nothing done, if Hive's own writer is needed. */
  static boolean write(String query, Layout layout, Path file, Engine engine) throws IOException {
    String codec =
        Objects.requireNonNullElse(layout.setting("parquet.compression"), "snappy")
            .toLowerCase(Locale.ROOT);
    List<Field> fields = layout.storage.columns();
    if (!ParquetScan.suits(layout)
        || !codec.matches("uncompressed|snappy|gzip|zstd")
        || !fields.stream().map(Field::typeInfo).allMatch(ParquetCopy::isAlike)) {
      return false;
    }
    List<String> columns = new ArrayList<>();
    for (Field field : fields) {
      columns.add("c" + columns.size() + " AS \"" + field.name().replace("\"", "\"\"") + "\"");
    }
    engine.run(
        """
        COPY (SELECT %s FROM (%s)) TO %s (FORMAT parquet, COMPRESSION %s, PARQUET_VERSION V1,
          KV_METADATA {'writer.date.proleptic': 'true'})"""
            .formatted(String.join(", ", columns), query, Sql.quoted(file.toString()), codec));
    Change.force(file);
    return true;
  }

  private static boolean isAlike(TypeInfo type) {
    return switch (Carriers.kindOf(type)) {
      case "BOOLEAN", "BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE" -> true;
      case "STRING", "VARCHAR", "CHAR", "BINARY" -> true;
      case "DATE" -> Line.CURRENT != Line.V2_3;
      case "LIST" -> isAlike(((ListTypeInfo) type).getListElementTypeInfo());
      default -> false;
    };
  }
}
