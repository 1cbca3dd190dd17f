package dev.ferry.hiveql.function;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import dev.ferry.runtime.code.Reflection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.objectinspector.StandardStructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;

/** A call's arguments as the row that Hive's evaluators read. Each is unpacked when first asked. */
final class Row extends StandardStructObjectInspector {
  private final int first;
  private final Cell[] cells;
  private Object[] arguments;
  private boolean areDeferred;
  private long number;

  private static final class Cell {
    final UnaryOperator<Object> unpacker;
    final boolean isCopied;
    long number;
    Object value;

    Cell(Column column, boolean isCopied) {
      unpacker = Carriers.unpacker(column.type());
      this.isCopied = isCopied;
    }
  }

  /**
   * The columns are the arguments from {@code first} on. Each reader of one in {@code copied} gets
   * a value of its own.
   */
  Row(List<Column> columns, int first, Set<String> copied) {
    super(
        columns.stream().map(Column::name).toList(),
        columns.stream().map(column -> Carriers.writable(column.type())).toList());
    this.first = first;
    cells =
        columns.stream()
            .map(each -> new Cell(each, copied.contains(each.name())))
            .toArray(Cell[]::new);
  }

  void load(Object[] next) {
    arguments = next;
    areDeferred = next instanceof DeferredObject[];
    number++;
  }

  @Override
  public Object getStructFieldData(Object unused, StructField field) {
    int index = field.getFieldID();
    Cell cell = cells[index];
    if (cell.number != number) {
      Object argument = arguments[first + index];
      try {
        cell.value =
            cell.unpacker.apply(areDeferred ? ((DeferredObject) argument).get() : argument);
      } catch (HiveException e) {
        throw Reflection.rethrown(e);
      }
      cell.number = number;
    }
    return cell.isCopied ? copy(cell.value) : cell.value;
  }

  /** Hive 2's own copy would lose the order of a map. */
  private static Object copy(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Row::copy).collect(Collectors.toCollection(ArrayList::new));
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      map.forEach((key, mapped) -> copy.put(key, copy(mapped)));
      return copy;
    }
    return value;
  }
}
