package dev.ferry.hiveql.warehouse;

import java.nio.file.Path;
import java.util.List;

/** As in Hive, a partition keeps the storage that its table had when it was added. */
public record Partition(List<String> values, Path location, Storage storage, long created) {
  /** The value that stands for NULL and for the empty string. */
  public static final String DEFAULT = "__HIVE_DEFAULT_PARTITION__";

  public Partition at(Path moved) {
    return new Partition(values, moved, storage, created);
  }

  public Partition with(Storage changed) {
    return new Partition(values, location, changed, created);
  }
}
