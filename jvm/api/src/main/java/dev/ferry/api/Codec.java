package dev.ferry.api;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Stores an aggregate's state, so that another process can merge it. */
public interface Codec<S> {
  /** Writes {@code state} and leaves it as it is. */
  void write(S state, DataOutput out) throws IOException;

  /** Reads all that {@link #write} wrote. */
  S read(DataInput in) throws IOException;

  /** Names the format. Change it with the format, so that older states are refused. */
  default String schema() {
    return "1";
  }
}
