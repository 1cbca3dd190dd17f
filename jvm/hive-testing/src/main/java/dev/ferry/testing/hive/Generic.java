package dev.ferry.testing.hive;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.StandardListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StandardUnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObject;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;

/** Subclasses of GenericUDF and GenericUDTF. */
public final class Generic {
  private Generic() {}

  /** Gives its first argument, and never asks for another. */
  public static class Echo extends GenericUDF {
    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
      return arguments[0];
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return arguments[0].get();
    }

    @Override
    public String getDisplayString(String[] children) {
      return "test";
    }
  }

  /** Gives its last argument through Java's classes in place of Writables. */
  public static class LastAsJava extends Echo {
    private ObjectInspector input;

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      input = arguments[arguments.length - 1];
      return ObjectInspectorUtils.getStandardObjectInspector(input, ObjectInspectorCopyOption.JAVA);
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      Object value = arguments[arguments.length - 1].get();
      Object copy = ObjectInspectorUtils.copyToStandardJavaObject(value, input);
      // Hive's copy of a union is its member alone.
      return value instanceof UnionObject union
          ? new StandardUnionObjectInspector.StandardUnion(union.getTag(), copy)
          : copy;
    }
  }

  /** Appends to the Text that it was given, and returns that same object. */
  public static class Exclaim extends Echo {
    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      ((Text) arguments[0].get()).append(new byte[] {'!'}, 0, 1);
      Object again = arguments[0].get();
      arguments[0] = new DeferredJavaObject(null);
      return again;
    }
  }

  /** Promises the type of its first argument, and gives its second. */
  public static class Liar extends Echo {
    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return arguments[1].get();
    }
  }

  /** Reads its results through an inspector that has state of its own. */
  public static class OwnInspector extends Echo {
    private int length;

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      return new StandardListObjectInspector(
          PrimitiveObjectInspectorFactory.javaStringObjectInspector) {
        @Override
        public List<?> getList(Object data) {
          return Collections.nCopies(length, data);
        }
      };
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      length = ((IntWritable) arguments[0].get()).get();
      return "item";
    }
  }

  /** Keeps an argument that it has not read, and reads it when it is closed. */
  public static class Keeper extends Echo {
    private DeferredObject kept;

    @Override
    public Object evaluate(DeferredObject[] arguments) {
      kept = arguments[0];
      return null;
    }

    @Override
    public void close() {
      try {
        System.out.println("read " + kept.get());
      } catch (HiveException | IllegalStateException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  /** Tells what it finds in its context and session, and prints its life cycle. */
  @UDFType(deterministic = false)
  public static class Configured extends Echo {
    private String configured;

    @Override
    public void configure(MapredContext context) {
      configured = context.getJobConf().get("test.Word");
    }

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) {
      return configured
          + " "
          + SessionState.get().getConf().get("test.Word")
          + " "
          + MapredContext.get().getJobConf().get("test.Word");
    }

    @Override
    public void close() {
      System.out.println("closed " + configured);
    }
  }

  /** Counts its rows, and forwards only when it is closed. */
  public static class CountAtClose extends GenericUDTF {
    private long rows;

    @Override
    public StructObjectInspector initialize(StructObjectInspector arguments) {
      return ObjectInspectorFactory.getStandardStructObjectInspector(
          List.of("seen"), List.of(PrimitiveObjectInspectorFactory.javaLongObjectInspector));
    }

    @Override
    public void process(Object[] arguments) {
      rows++;
    }

    @Override
    public void close() throws HiveException {
      forward(new Object[] {rows});
    }
  }
}
