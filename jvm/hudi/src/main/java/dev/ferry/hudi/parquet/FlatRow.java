package dev.ferry.hudi.parquet;

import org.apache.parquet.io.api.RecordConsumer;

/** A row that has no nested column. */
public interface FlatRow {
  /** Gives each of its fields that is not NULL. */
  void writeTo(RecordConsumer out);
}
