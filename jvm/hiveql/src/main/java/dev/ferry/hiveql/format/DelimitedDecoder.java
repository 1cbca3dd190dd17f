package dev.ferry.hiveql.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.lazy.objectinspector.LazySimpleStructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.Writable;

/** LazySimpleSerDe's rows, cut only as far as the last column that is wanted. */
final class DelimitedDecoder implements Decoder {
  private static final int SHOWN_BYTES = 40;

  private final byte separator;
  private final byte[] nullText;

  /** By column. Null for one that is not wanted. */
  private final TextCell[] cells;

  private final int[] places;
  private final List<? extends StructField> fields;
  private final Consumer<String> warn;
  private boolean hasWarned;

  /** Null if the table has a setting, such as an escape, that only the SerDe itself follows. */
  static Decoder of(
      Deserializer serde, Layout layout, List<TypeInfo> types, int[] wanted, Consumer<String> warn)
      throws SerDeException {
    if (!layout.isDelimited()
        || layout.property("serialization.encoding") != null
        || layout.property("timestamp.formats") != null) {
      return null;
    }
    LazySimpleStructObjectInspector row =
        (LazySimpleStructObjectInspector) serde.getObjectInspector();
    List<String> own =
        row.getAllStructFieldRefs().stream()
            .map(field -> field.getFieldObjectInspector().getTypeName())
            .toList();
    boolean isPlain =
        !row.isEscaped()
            && !row.getLastColumnTakesRest()
            && own.equals(types.stream().map(TypeInfo::getTypeName).toList());
    return isPlain ? new DelimitedDecoder(row, wanted, warn) : null;
  }

  private DelimitedDecoder(
      LazySimpleStructObjectInspector row, int[] wanted, Consumer<String> warn) {
    this.warn = warn;
    separator = row.getSeparator();
    nullText = row.getNullSequence().copyBytes();
    fields = row.getAllStructFieldRefs();
    int count = Arrays.stream(wanted).filter(column -> column < fields.size()).max().orElse(-1) + 1;
    cells = new TextCell[count];
    places = new int[count];
    for (int place = 0; place < wanted.length; place++) {
      if (wanted[place] < count) {
        cells[wanted[place]] = new TextCell(fields.get(wanted[place]).getFieldObjectInspector());
        places[wanted[place]] = place;
      }
    }
  }

  @Override
  public void decode(Writable record, Object[] row) {
    byte[] bytes = ((BinaryComparable) record).getBytes();
    int length = ((BinaryComparable) record).getLength();
    int start = 0;
    for (int column = 0; column < cells.length; column++) {
      int end = Bytes.find(bytes, start, length, separator, separator);
      TextCell cell = cells[column];
      if (cell != null) {
        boolean isAbsent = start > length || isNull(bytes, start, end);
        Object value = isAbsent ? null : cell.read(bytes, start, end);
        if (value == null && !isAbsent && end > start && !hasWarned) {
          warnOf(
              fields.get(column),
              new String(bytes, start, Math.min(end - start, SHOWN_BYTES), UTF_8));
        }
        row[places[column]] = value;
      }
      start = end + 1;
    }
  }

  private void warnOf(StructField column, String cell) {
    hasWarned = true;
    warn.accept(
        "has '%s' in the %s column %s. As in Hive, such cells are NULL"
            .formatted(
                cell.replaceAll("\\p{Cntrl}", " "),
                column.getFieldObjectInspector().getTypeName(),
                column.getFieldName()));
  }

  private boolean isNull(byte[] bytes, int start, int end) {
    if (end - start != nullText.length) {
      return false;
    }
    for (int i = 0; i < nullText.length; i++) {
      if (bytes[start + i] != nullText[i]) {
        return false;
      }
    }
    return true;
  }
}
