package dev.ferry.hiveql.format;

import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.io.Writable;

/** Turns records into carriers, on one thread. */
interface Decoder {
  /** Sets those places of {@code row} whose columns are in the files. */
  void decode(Writable record, Object[] row) throws SerDeException;
}
