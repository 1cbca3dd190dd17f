package dev.ferry.hiveql.function;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import dev.ferry.runtime.code.Reflection;
import java.util.List;
import java.util.function.UnaryOperator;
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
    long number;
    Object value;

    Cell(Column column) {
      unpacker = Carriers.unpacker(column.type());
    }
  }

  /** The columns are the arguments from {@code first} on. */
  Row(List<Column> columns, int first) {
    super(
        columns.stream().map(Column::name).toList(),
        columns.stream().map(column -> Carriers.writable(column.type())).toList());
    this.first = first;
    cells = columns.stream().map(Cell::new).toArray(Cell[]::new);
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
    return cell.value;
  }
}
