package dev.ferry.hive;

import java.io.Closeable;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/**
 * A class that stands for whichever aggregate its first argument names. That aggregate runs as it
 * would by itself, but its arguments and result cross in a form that the stand-in chooses.
 */
public interface StandIn {
  Original originalOf(String name);

  /** One use of an aggregate in a query. */
  interface Original {
    Class<?> type();

    Manner manner();

    /** Standard inspectors of its arguments. */
    ObjectInspector[] inspectors();

    /** For one thread. */
    Reader newReader() throws HiveException;

    /** The inspector of the result that crosses. */
    ObjectInspector carrier();

    /** Turns a result, which {@code inspector} reads, into what crosses. */
    UnaryOperator<Object> packer(ObjectInspector inspector);
  }

  /** How it is called. Without {@code inStages} it runs as under hive.map.aggr=false. */
  record Manner(boolean distinct, boolean allColumns, boolean windowed, boolean inStages) {}

  /** Gives the aggregate's arguments from those that crossed. */
  interface Reader extends Closeable {
    Object[] read(Object[] crossed) throws HiveException;
  }
}
