package dev.ferry.runtime.loop;

import dev.ferry.api.SqlType;
import dev.ferry.runtime.column.Site;
import dev.ferry.runtime.convert.Decoder;
import dev.ferry.runtime.convert.Encoder;
import java.util.List;

/** Reads or writes one column's values as objects, for the work that is not done row by row. */
public abstract class ValueKernel extends Kernel {
  public abstract Object read(long row);

  public abstract void write(Object value, long row);

  /** Reads the only column. */
  public static Recipe<ValueKernel> reading(SqlType type, Decoder decoder, Object key) {
    return new Recipe<>(
        ValueKernel.class,
        key,
        List.of(type),
        null,
        Site.Role.PLAIN,
        kernel ->
            kernel
                .owner()
                .method(
                    "read",
                    Object.class,
                    List.of(long.class),
                    code -> decoder.read(code, kernel.inputs().get(0), code.parameter(0))));
  }

  public static Recipe<ValueKernel> writing(SqlType type, Encoder encoder, Object key) {
    return new Recipe<>(
        ValueKernel.class,
        key,
        List.of(),
        type,
        Site.Role.PREMARKED,
        kernel -> kernel.addWrite(encoder));
  }
}
