package dev.ferry.testing.hive;

import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;

/** A row for each word of a string, written as most table functions are. */
public final class Words extends GenericUDTF {
  private final Object[] row = new Object[1];
  private transient StringObjectInspector input;

  @Override
  @SuppressWarnings("deprecation")
  public StructObjectInspector initialize(ObjectInspector[] arguments) {
    input = (StringObjectInspector) arguments[0];
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        List.of("word"), List.of(PrimitiveObjectInspectorFactory.javaStringObjectInspector));
  }

  @Override
  public void process(Object[] arguments) throws HiveException {
    String text = input.getPrimitiveJavaObject(arguments[0]);
    for (String word : text == null ? new String[0] : text.split(" ", -1)) {
      row[0] = word;
      forward(row);
    }
  }

  @Override
  public void close() {}
}
