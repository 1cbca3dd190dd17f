package dev.ferry.hiveql.function;

import dev.ferry.hiveql.value.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** Objects that a statement's SQL names by a constant, its SPEC, until the shelf is closed. */
public final class Shelf implements AutoCloseable {
  private static final Map<String, Object> HELD = new ConcurrentHashMap<>();
  private static final AtomicLong COUNT = new AtomicLong();

  private final List<String> own = new ArrayList<>();

  /** Gives the SPEC as a literal of SQL. */
  public String put(Object value) {
    String spec = Long.toString(COUNT.incrementAndGet());
    HELD.put(spec, value);
    own.add(spec);
    return Sql.quoted(spec);
  }

  public static <T> T get(String spec, Class<T> type) {
    Object value = HELD.get(spec);
    if (value == null) {
      throw new IllegalStateException("the statement that made " + spec + " has ended");
    }
    return type.cast(value);
  }

  /** For a function's {@code initialize}, given the inspector of its SPEC. */
  public static <T> T get(ObjectInspector spec, Class<T> type) {
    return get(((ConstantObjectInspector) spec).getWritableConstantValue().toString(), type);
  }

  @Override
  public void close() {
    own.forEach(HELD::remove);
    own.clear();
  }
}
