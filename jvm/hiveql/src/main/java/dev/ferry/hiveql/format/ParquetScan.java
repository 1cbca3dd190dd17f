package dev.ferry.hiveql.format;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A table's Parquet files as DuckDB reads them: one SELECT for all that have the same schema. */
final class ParquetScan {
  /** What decides how a file is read. The last two are its writer's, if it says. */
  private record Shape(String schema, String zone, String isProleptic) {}

  private record Group(Shape shape, Layout layout) {}

  private record File(Path path, Part part) {}

  private final int stored;
  private final List<TypeInfo> types;
  private final Engine engine;
  private final List<File> files = new ArrayList<>();

  /** {@code types} are those of the {@code stored} columns, and then of each part's values. */
  ParquetScan(int stored, List<TypeInfo> types, Engine engine) {
    this.stored = stored;
    this.types = types;
    this.engine = engine;
  }

  static boolean suits(Layout layout) {
    return FileFormat.of(layout.storage) == FileFormat.PARQUET
        && layout.storage.serde().equals(FileFormat.PARQUET.serde)
        && !Boolean.parseBoolean(layout.setting("parquet.column.index.access"));
  }

  void add(Part part) {
    part.files().forEach(path -> files.add(new File(path, part)));
  }

  /** Files whose values DuckDB would not give as Hive does are added to {@code left}. */
  List<String> selects(List<Piece> left) throws IOException {
    List<String> selects = new ArrayList<>();
    for (Map.Entry<Group, List<File>> group : byShape().entrySet()) {
      String select = select(group.getKey().shape, group.getKey().layout, group.getValue());
      if (select != null) {
        selects.add(select);
        continue;
      }
      for (File file : group.getValue()) {
        left.addAll(Piece.of(file.part, List.of(file.path)));
      }
    }
    return selects;
  }

  private Map<Group, List<File>> byShape() {
    Map<Group, List<File>> groups = new LinkedHashMap<>();
    if (files.isEmpty()) {
      return groups;
    }
    String sql =
        """
        SELECT file_name, shape, zone, calendar FROM (
          SELECT file_name, md5(list((name, type, repetition_type, num_children, converted_type,
            scale, precision, logical_type) ORDER BY column_id)::VARCHAR) AS shape
          FROM parquet_schema(%1$s) GROUP BY file_name)
        LEFT JOIN (
          SELECT file_name, any_value(value) FILTER (key = 'writer.time.zone')::VARCHAR AS zone,
            any_value(value) FILTER (key = 'writer.date.proleptic')::VARCHAR AS calendar
          FROM parquet_kv_metadata(%1$s) GROUP BY file_name) USING (file_name)"""
            .formatted(paths(files));
    Map<String, Shape> shapes = new HashMap<>();
    engine
        .rows(sql)
        .forEach(row -> shapes.put(row.get(0), new Shape(row.get(1), row.get(2), row.get(3))));
    for (File file : files) {
      groups
          .computeIfAbsent(
              new Group(shapes.get(file.path.toString()), file.part.layout()),
              key -> new ArrayList<>())
          .add(file);
    }
    return groups;
  }

  /** A list of SQL's, in which DuckDB finds no pattern. */
  private static String paths(Collection<File> some) {
    return some.stream()
        .map(file -> Sql.quoted(file.path.toString().replaceAll("[*?\\[]", "[$0]")))
        .collect(Collectors.joining(", ", "[", "]"));
  }

  private static String reader(List<File> some) {
    return "read_parquet(%s, hive_partitioning = false, int96_as = 'struct')"
        .formatted(paths(some));
  }

  private String select(Shape shape, Layout layout, List<File> group) {
    if (shape == null) {
      return null;
    }
    List<List<String>> described =
        engine.rows(
            "SELECT column_name, column_type FROM (DESCRIBE FROM %s)"
                .formatted(reader(group.subList(0, 1))));
    List<String> names = described.stream().map(row -> row.get(0)).toList();
    ZoneId zone = shape.zone == null ? ZoneId.systemDefault() : ZoneId.of(shape.zone);
    ParquetValues values =
        new ParquetValues(zone.normalized().equals(ZoneOffset.UTC), isJulian(shape, layout));
    List<String> columns = new ArrayList<>();
    List<Field> own = layout.storage.columns();
    for (int i = 0; i < stored; i++) {
      int at = i < own.size() ? ParquetValues.indexOf(names, own.get(i).name()) : -1;
      columns.add(
          at < 0
              ? ParquetValues.absent(types.get(i))
              : values.carrier("p" + at, DuckType.parse(described.get(at).get(1)), types.get(i)));
    }
    for (int level = 0; level < types.size() - stored; level++) {
      columns.add(partitionColumn(level, group));
    }
    if (columns.contains(null)) {
      return null;
    }
    return "SELECT %s FROM %s AS file(%s)"
        .formatted(
            String.join(", ", columns),
            reader(group),
            IntStream.range(0, names.size())
                .mapToObj(i -> "p" + i)
                .collect(Collectors.joining(", ")));
  }

  /** Whether this line of Hive takes the files' early dates for Julian ones. */
  private static boolean isJulian(Shape shape, Layout layout) {
    String isProleptic =
        shape.isProleptic != null
            ? shape.isProleptic
            : layout.setting("hive.parquet.date.proleptic.gregorian.default");
    return Line.CURRENT == Line.V2_3
        || (Line.CURRENT == Line.V4_0 && !Boolean.parseBoolean(isProleptic));
  }

  private String partitionColumn(int level, List<File> group) {
    String type = Carriers.sqlType(types.get(stored + level));
    List<String> values =
        group.stream().map(file -> PartitionValues.literal(file.part.values().get(level))).toList();
    return values.stream().distinct().count() == 1
        ? values.get(0) + "::" + type
        : "([%s]::%s[])[file_index::BIGINT + 1]".formatted(String.join(", ", values), type);
  }
}
