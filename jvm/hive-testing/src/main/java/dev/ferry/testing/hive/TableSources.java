package dev.ferry.testing.hive;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;

/** Table functions for ferry_scan and ferry_rows. */
@SuppressWarnings("deprecation") // The older initialize is the shorter.
public final class TableSources {
  private static final ObjectInspector LONG =
      PrimitiveObjectInspectorFactory.javaLongObjectInspector;
  private static final ObjectInspector TEXT =
      PrimitiveObjectInspectorFactory.javaStringObjectInspector;

  private TableSources() {}

  /** SPEC rows in each split, numbered across them, 3,000 a call. Split 99 fails. */
  public static final class Numbers extends GenericUDTF {
    private static final List<String> NAMES = List.of("n", "word", "width");
    private final List<Integer> wanted = new ArrayList<>();
    private long split = -1;
    private long next;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      List<?> given = (List<?>) ((ConstantObjectInspector) arguments[1]).getWritableConstantValue();
      wanted.clear();
      for (Object column : given == null ? List.of(0, 1, 2) : given) {
        wanted.add(Integer.valueOf(column.toString()));
      }
      return ObjectInspectorFactory.getStandardStructObjectInspector(
          wanted.stream().map(NAMES::get).toList(),
          wanted.stream().map(column -> column == 1 ? TEXT : LONG).toList());
    }

    @Override
    public void process(Object[] arguments) throws HiveException {
      long rows = Long.parseLong(arguments[0].toString());
      long asked = Long.parseLong(arguments[2].toString());
      if (asked == 99) {
        throw new HiveException("split 99 is unreadable");
      }
      if (asked != split) {
        split = asked;
        next = 0;
      }
      for (long end = Math.min(rows, next + 3000); next < end; next++) {
        long n = split * rows + next;
        List<Object> all = List.of(n, "the number " + n, (long) wanted.size());
        forward(wanted.stream().map(all::get).toArray());
      }
    }

    @Override
    public void close() {}
  }

  /** Gives each value with its position, and at the end -1 with the count. It prints SPEC then. */
  public static final class Positions extends GenericUDTF {
    private String spec;
    private long count;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      spec = ((ConstantObjectInspector) arguments[0]).getWritableConstantValue().toString();
      return ObjectInspectorFactory.getStandardStructObjectInspector(
          List.of("n", "pos"), List.of(LONG, LONG));
    }

    @Override
    public void process(Object[] arguments) throws HiveException {
      forward(new Object[] {Long.valueOf(arguments[1].toString()), count++});
    }

    @Override
    public void close() throws HiveException {
      System.err.println("closed " + spec);
      forward(new Object[] {-1L, count});
    }
  }
}
