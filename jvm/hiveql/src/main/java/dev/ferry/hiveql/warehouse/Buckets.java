package dev.ferry.hiveql.warehouse;

import java.util.List;

/** CLUSTERED BY, SORTED BY and INTO n BUCKETS. */
public record Buckets(List<String> columns, List<Order> order, int count) {
  public static final Buckets NONE = new Buckets(List.of(), List.of(), -1);

  /** One column of SORTED BY. */
  public record Order(String column, boolean ascending) {}

  public boolean any() {
    return count > 0;
  }
}
