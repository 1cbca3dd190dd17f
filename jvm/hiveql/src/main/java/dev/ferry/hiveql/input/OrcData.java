package dev.ferry.hiveql.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.api.SqlType;
import dev.ferry.api.Variant;
import dev.ferry.hiveql.format.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TimestampColumnStatistics;
import org.apache.orc.TypeDescription;

/** An ORC file, through ORC's own reader. */
final class OrcData implements DataFile {
  /** A little inside what nanoseconds in 64 bits reach, either side of 1970. */
  private static final long NANOSECOND_REACH_MILLIS = 9_223_000_000_000L;

  private interface Cell {
    Object at(ColumnVector vector, int row);
  }

  private final Reader reader;
  private final TypeDescription schema;
  private RecordReader rows;
  private VectorizedRowBatch batch;
  private int[] columns;
  private Cell[] cells;
  private int position;

  OrcData(Path file) throws IOException {
    Configuration conf = new Configuration(false);
    // Only a file that says that it has the Julian calendar is converted from it.
    conf.setBoolean("orc.proleptic.gregorian", true);
    conf.setBoolean("orc.proleptic.gregorian.default", true);
    reader =
        OrcFile.createReader(
            LocalFiles.pathOf(file),
            OrcFile.readerOptions(conf).filesystem(LocalFiles.of(conf)).useUTCTimestamp(true));
    schema = reader.getSchema();
  }

  @Override
  public SqlType rowType() {
    if (schema.getCategory() != TypeDescription.Category.STRUCT) {
      throw new IllegalArgumentException("it holds values of type " + schema + ", and no rows");
    }
    if (schema.getFieldNames().containsAll(List.of("originalTransaction", "rowId", "row"))) {
      throw new IllegalArgumentException(
          "it is part of a transactional Hive table, whose files also hold superseded rows");
    }
    return typeOf(schema);
  }

  private SqlType typeOf(TypeDescription type) {
    List<SqlType> parts = partsOf(type).stream().map(this::typeOf).toList();
    return switch (type.getCategory().name()) {
      case "BOOLEAN" -> SqlType.BOOLEAN;
      case "BYTE" -> SqlType.TINYINT;
      case "SHORT" -> SqlType.SMALLINT;
      case "INT" -> SqlType.INTEGER;
      case "LONG" -> SqlType.BIGINT;
      case "FLOAT" -> SqlType.FLOAT;
      case "DOUBLE" -> SqlType.DOUBLE;
      case "STRING", "VARCHAR", "CHAR" -> SqlType.VARCHAR;
      case "BINARY" -> SqlType.BLOB;
      case "DECIMAL" -> SqlType.decimal(type.getPrecision(), type.getScale());
      case "DATE" -> SqlType.DATE;
      case "TIMESTAMP" -> SqlType.time(SqlType.Id.TIMESTAMP, fitsNanoseconds(type) ? 9 : 6);
      case "TIMESTAMP_INSTANT" ->
          SqlType.time(SqlType.Id.TIMESTAMPTZ, fitsNanoseconds(type) ? 9 : 6);
      case "LIST" -> SqlType.list(parts.get(0));
      case "MAP" -> SqlType.map(parts.get(0), parts.get(1));
      case "STRUCT" -> SqlType.struct(type.getFieldNames(), parts);
      case "UNION" ->
          SqlType.union(IntStream.range(0, parts.size()).mapToObj(i -> "tag_" + i).toList(), parts);
      default -> throw new IllegalArgumentException("ferry has no type for ORC's " + type);
    };
  }

  private static List<TypeDescription> partsOf(TypeDescription type) {
    return type.getChildren() == null ? List.of() : type.getChildren();
  }

  private boolean fitsNanoseconds(TypeDescription type) {
    return !(reader.getStatistics()[type.getId()] instanceof TimestampColumnStatistics range)
        || range.getMinimum() == null
        || (range.getMinimum().getTime() > -NANOSECOND_REACH_MILLIS
            && range.getMaximum().getTime() < NANOSECOND_REACH_MILLIS);
  }

  @Override
  public void select(int[] wanted) throws IOException {
    columns = wanted;
    cells = new Cell[wanted.length];
    boolean[] included = new boolean[schema.getMaximumId() + 1];
    included[0] = true;
    for (int i = 0; i < wanted.length; i++) {
      if (wanted[i] >= 0) {
        TypeDescription type = schema.getChildren().get(wanted[i]);
        Arrays.fill(included, type.getId(), type.getMaximumId() + 1, true);
        cells[i] = cellOf(type);
      }
    }
    rows = reader.rows(reader.options().include(included));
    batch = schema.createRowBatch();
  }

  @Override
  public boolean next(Object[] row) throws IOException {
    if (position == batch.size) {
      position = 0;
      if (!rows.nextBatch(batch)) {
        return false;
      }
    }
    for (int i = 0; i < columns.length; i++) {
      row[i] = columns[i] < 0 ? null : read(cells[i], batch.cols[columns[i]], position);
    }
    position++;
    return true;
  }

  private static Object read(Cell cell, ColumnVector vector, int row) {
    int at = vector.isRepeating ? 0 : row;
    return !vector.noNulls && vector.isNull[at] ? null : cell.at(vector, at);
  }

  private static Cell cellOf(TypeDescription type) {
    List<Cell> parts = partsOf(type).stream().map(OrcData::cellOf).toList();
    return switch (type.getCategory().name()) {
      case "BOOLEAN" -> (vector, row) -> whole(vector, row) != 0;
      case "BYTE" -> (vector, row) -> (byte) whole(vector, row);
      case "SHORT" -> (vector, row) -> (short) whole(vector, row);
      case "INT" -> (vector, row) -> (int) whole(vector, row);
      case "LONG" -> OrcData::whole;
      case "FLOAT" -> (vector, row) -> (float) ((DoubleColumnVector) vector).vector[row];
      case "DOUBLE" -> (vector, row) -> ((DoubleColumnVector) vector).vector[row];
      case "BINARY" -> (vector, row) -> bytes((BytesColumnVector) vector, row);
      case "DECIMAL" ->
          (vector, row) ->
              ((DecimalColumnVector) vector).vector[row].getHiveDecimal().bigDecimalValue();
      case "DATE" -> (vector, row) -> LocalDate.ofEpochDay(whole(vector, row));
      case "TIMESTAMP" ->
          (vector, row) -> LocalDateTime.ofInstant(instant(vector, row), ZoneOffset.UTC);
      case "TIMESTAMP_INSTANT" -> OrcData::instant;
      case "LIST" -> (vector, row) -> list(parts.get(0), (ListColumnVector) vector, row);
      case "MAP" -> (vector, row) -> map(parts, (MapColumnVector) vector, row);
      case "STRUCT" -> (vector, row) -> struct(parts, (StructColumnVector) vector, row);
      case "UNION" -> (vector, row) -> union(parts, (UnionColumnVector) vector, row);
      default -> (vector, row) -> text((BytesColumnVector) vector, row);
    };
  }

  private static long whole(ColumnVector vector, int row) {
    return ((LongColumnVector) vector).vector[row];
  }

  private static byte[] bytes(BytesColumnVector vector, int row) {
    return vector.length[row] == 0
        ? new byte[0]
        : Arrays.copyOfRange(
            vector.vector[row], vector.start[row], vector.start[row] + vector.length[row]);
  }

  private static String text(BytesColumnVector vector, int row) {
    return vector.length[row] == 0
        ? ""
        : new String(vector.vector[row], vector.start[row], vector.length[row], UTF_8);
  }

  private static Instant instant(ColumnVector vector, int row) {
    TimestampColumnVector times = (TimestampColumnVector) vector;
    return Instant.ofEpochSecond(Math.floorDiv(times.time[row], 1000), times.nanos[row]);
  }

  private static List<Object> list(Cell element, ListColumnVector vector, int row) {
    List<Object> list = new ArrayList<>();
    for (int i = 0; i < vector.lengths[row]; i++) {
      list.add(read(element, vector.child, (int) vector.offsets[row] + i));
    }
    return list;
  }

  private static Map<Object, Object> map(List<Cell> parts, MapColumnVector vector, int row) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < vector.lengths[row]; i++) {
      int at = (int) vector.offsets[row] + i;
      map.put(read(parts.get(0), vector.keys, at), read(parts.get(1), vector.values, at));
    }
    return map;
  }

  private static List<Object> struct(List<Cell> parts, StructColumnVector vector, int row) {
    List<Object> members = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      members.add(read(parts.get(i), vector.fields[i], row));
    }
    return members;
  }

  private static Variant union(List<Cell> parts, UnionColumnVector vector, int row) {
    int tag = vector.tags[row];
    return new Variant(tag, read(parts.get(tag), vector.fields[tag], row));
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
    }
    reader.close();
  }
}
