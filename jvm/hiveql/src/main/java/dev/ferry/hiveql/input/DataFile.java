package dev.ferry.hiveql.input;

import dev.ferry.api.SqlType;
import java.io.Closeable;
import java.io.IOException;

/** An open file that says what it holds. */
interface DataFile extends Closeable {
  /** A STRUCT of its columns. */
  SqlType rowType();

  /** Chooses the columns that {@link #next} gives, by position. A negative one is always NULL. */
  void select(int[] columns) throws IOException;

  /** Puts the next row at the start of {@code row}. False at the end. */
  boolean next(Object[] row) throws IOException;
}
