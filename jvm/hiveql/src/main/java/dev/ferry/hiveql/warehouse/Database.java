package dev.ferry.hiveql.warehouse;

import java.nio.file.Path;
import java.util.Map;

/** The comment may be null. */
public record Database(
    String name, String comment, Path location, String owner, Map<String, String> properties) {
  public static final String DEFAULT = "default";
}
