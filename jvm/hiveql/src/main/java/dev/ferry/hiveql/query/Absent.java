package dev.ferry.hiveql.query;

import dev.ferry.hiveql.value.Carriers;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** NULL of a nested type, for which Hive has no constant. */
public final class Absent extends GenericUDF {
  private TypeInfo type;

  public Absent() {}

  Absent(TypeInfo type) {
    this.type = type;
  }

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) {
    return Carriers.writable(type);
  }

  @Override
  public ObjectInspector initializeAndFoldConstants(ObjectInspector[] arguments) {
    return initialize(arguments);
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) {
    return null;
  }

  @Override
  public void copyToNewInstance(Object copy) {
    ((Absent) copy).type = type;
  }

  @Override
  public String getDisplayString(String[] children) {
    return "null";
  }
}
