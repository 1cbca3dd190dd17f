package dev.ferry.hudi.table;

import org.apache.hudi.common.model.WriteOperationType;

/** What a write does with its rows. The names are Hudi's. */
public enum Operation {
  UPSERT,
  INSERT,
  BULK_INSERT,
  DELETE,
  INSERT_OVERWRITE,
  INSERT_OVERWRITE_TABLE;

  public WriteOperationType type() {
    return WriteOperationType.valueOf(name());
  }

  public boolean looksUpKeys() {
    return this == UPSERT || this == DELETE;
  }

  public boolean overwrites() {
    return this == INSERT_OVERWRITE || this == INSERT_OVERWRITE_TABLE;
  }
}
