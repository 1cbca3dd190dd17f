package dev.ferry.hiveql.format;

import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.io.Writable;

/** The records of a part of a file, as a SerDe takes them. */
interface Records extends Closeable {
  /** Null at the end. A record lasts until the next call. */
  Writable next() throws IOException;
}
