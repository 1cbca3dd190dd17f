package dev.ferry.hiveql.format;

import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.value.Carriers;
import java.util.List;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** hive_write(SPEC, column...) for ferry_rows, where SPEC names a {@link Sink}. It gives no row. */
public final class WriteCall extends GenericUDTF {
  private transient Sink sink;

  @Override
  public StructObjectInspector initialize(StructObjectInspector arguments) {
    sink =
        Shelf.get(arguments.getAllStructFieldRefs().get(0).getFieldObjectInspector(), Sink.class);
    return (StructObjectInspector)
        Carriers.inspector(Carriers.row(List.of(TypeInfoFactory.intTypeInfo)));
  }

  @Override
  public void process(Object[] arguments) {
    sink.write(arguments, 1);
  }

  /** This also ends a query that failed, so the files are finished by whoever ran it. */
  @Override
  public void close() {}
}
