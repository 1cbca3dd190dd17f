package dev.ferry.hiveql.function;

import dev.ferry.hive.StandIn;

/** hive_aggregate(SPEC, column...), where SPEC names an {@link Aggregate}. */
public final class AggregateCall implements StandIn {
  @Override
  public Original originalOf(String name) {
    return Shelf.get(name, Aggregate.class);
  }
}
