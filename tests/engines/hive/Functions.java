package fn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDAFEvaluator;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeStats;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** What a user's jar holds. It is Java 8, as a real Hive 3.1 needs. */
public final class Functions {
  private static final ObjectInspector STRING =
      PrimitiveObjectInspectorFactory.javaStringObjectInspector;

  private static StructObjectInspector strings(String... names) {
    List<ObjectInspector> types = new ArrayList<>();
    Arrays.stream(names).forEach(name -> types.add(STRING));
    return ObjectInspectorFactory.getStandardStructObjectInspector(Arrays.asList(names), types);
  }

  private static String text(Object value, ObjectInspector type) {
    return PrimitiveObjectInspectorUtils.getString(value, (PrimitiveObjectInspector) type);
  }

  /** Tells of its arguments as they are bound. */
  public abstract static class Inspecting extends GenericUDF {
    private String found;

    abstract String inspect(ObjectInspector argument);

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      found = String.join(" ", Arrays.stream(arguments).map(this::inspect).toArray(String[]::new));
      return STRING;
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) {
      return found;
    }

    @Override
    public String getDisplayString(String[] arguments) {
      return getStandardDisplayString(getClass().getSimpleName(), arguments);
    }
  }

  @UDFType(deterministic = false)
  public static final class Types extends Inspecting {
    @Override
    String inspect(ObjectInspector argument) {
      return argument.getTypeName();
    }
  }

  @UDFType(deterministic = false)
  public static final class Constants extends Inspecting {
    @Override
    String inspect(ObjectInspector argument) {
      return String.valueOf(argument instanceof ConstantObjectInspector);
    }
  }

  /** Numbers the rows of a key. Like most of its kind, it does not say that it keeps state. */
  public static final class Nth extends UDF {
    private String last;
    private int count;

    public int evaluate(String key) {
      count = Objects.equals(key, last) ? count + 1 : 1;
      last = key;
      return count;
    }
  }

  @UDFType(deterministic = false, stateful = true)
  public static final class Running extends UDF {
    private long sum;

    public long evaluate(Integer value) {
      return sum += value == null ? 0 : value;
    }
  }

  /** Throws for a number that is not positive. */
  public static final class Positive extends UDF {
    public Integer evaluate(Integer value) {
      if (value != null && value <= 0) {
        throw new IllegalArgumentException("not positive: " + value);
      }
      return value;
    }
  }

  /** Gives the same object for every row. */
  public static final class Tag extends UDF {
    private final Text result = new Text();

    public Text evaluate(Text value) {
      result.set("<" + value + ">");
      return result;
    }

    public Text evaluate(int value) {
      result.set("#" + value);
      return result;
    }
  }

  public static final class Longest extends UDAF {
    public static final class Evaluator implements UDAFEvaluator {
      private String best;

      @Override
      public void init() {
        best = null;
      }

      public boolean iterate(String value) {
        if (value != null) {
          int longer = best == null ? 1 : value.length() - best.length();
          best = longer > 0 || (longer == 0 && value.compareTo(best) < 0) ? value : best;
        }
        return true;
      }

      public String terminatePartial() {
        return best;
      }

      public boolean merge(String other) {
        return iterate(other);
      }

      public String terminate() {
        return best;
      }
    }
  }

  /** A row for each run of one key, with its values in order. The last comes from close. */
  public static final class Runs extends GenericUDTF {
    private transient ObjectInspector[] types;
    private final List<String> values = new ArrayList<>();
    private String key;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      types = arguments;
      return strings("key", "run");
    }

    @Override
    public void process(Object[] row) throws HiveException {
      String next = text(row[0], types[0]);
      if (!Objects.equals(next, key)) {
        close();
      }
      key = next;
      values.add(text(row[1], types[1]));
    }

    @Override
    public void close() throws HiveException {
      if (!values.isEmpty()) {
        forward(new Object[] {key, String.join(">", values)});
      }
      values.clear();
    }
  }

  /** Gives one row, from close, even if it met none. */
  public static final class Tally extends GenericUDTF {
    private int rows;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      return strings("tally");
    }

    @Override
    public void process(Object[] row) {
      rows++;
    }

    @Override
    public void close() throws HiveException {
      forward(Arrays.asList(rows + " rows"));
    }
  }

  /** Lines such as {@code a=1&b=2}, as columns of strings. The property "joint" replaces the &. */
  public static final class Pairs extends AbstractSerDe {
    private String[] names;
    private String joint;

    @Override
    public void initialize(Configuration settings, Properties table) {
      names = table.getProperty("columns").split(",");
      joint = table.getProperty("joint", "&");
    }

    @Override
    public Object deserialize(Writable line) {
      Object[] row = new Object[names.length];
      for (String pair : line.toString().split(joint)) {
        String[] sides = pair.split("=", 2);
        int column = Arrays.asList(names).indexOf(sides[0]);
        if (column >= 0 && sides.length == 2) {
          row[column] = sides[1];
        }
      }
      return Arrays.asList(row);
    }

    @Override
    public Writable serialize(Object row, ObjectInspector type) {
      StructObjectInspector struct = (StructObjectInspector) type;
      List<String> pairs = new ArrayList<>();
      for (int column = 0; column < names.length; column++) {
        StructField field = struct.getAllStructFieldRefs().get(column);
        String value = text(struct.getStructFieldData(row, field), field.getFieldObjectInspector());
        if (value != null) {
          pairs.add(names[column] + "=" + value);
        }
      }
      return new Text(String.join(joint, pairs));
    }

    @Override
    public ObjectInspector getObjectInspector() {
      return strings(names);
    }

    @Override
    public Class<? extends Writable> getSerializedClass() {
      return Text.class;
    }

    @Override
    public SerDeStats getSerDeStats() {
      return null;
    }
  }
}
