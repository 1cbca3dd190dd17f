package dev.ferry.hudi.parquet;

import org.apache.parquet.column.ColumnWriter;

/** A row that has no nested column. */
public interface FlatRow {
  /** Gives a value or NULL to each column that has a writer. */
  void writeTo(ColumnWriter[] columns);
}
