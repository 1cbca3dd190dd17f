package com.example;

import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.hadoop.io.Text;

/** An ordinary Hive function: it knows nothing of ferry. */
@Description(
    name = "mask_email",
    value = "_FUNC_(address) - Hides all of an email address but its first letter and its domain",
    extended = "_FUNC_('ada@example.com') is 'a***@example.com'. Text with no name and @ is NULL.")
public class MaskEmail extends GenericUDF {
  private final Text masked = new Text();
  private StringObjectInspector input;

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
    if (arguments.length != 1 || !(arguments[0] instanceof StringObjectInspector)) {
      throw new UDFArgumentException("mask_email takes one string");
    }
    input = (StringObjectInspector) arguments[0];
    return PrimitiveObjectInspectorFactory.writableStringObjectInspector;
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    String address = input.getPrimitiveJavaObject(arguments[0].get());
    int at = address == null ? -1 : address.lastIndexOf('@');
    if (at < 1) {
      return null;
    }
    masked.set(Character.toString(address.codePointAt(0)) + "***" + address.substring(at));
    return masked;
  }

  @Override
  public String getDisplayString(String[] children) {
    return getStandardDisplayString("mask_email", children);
  }
}
