package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.AggregateFactory;
import dev.ferry.api.Call;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;

/** The greatest value. Text is ordered by code point, and NaN is above every number. */
@Name("ferry_max")
@Description("The greatest value. Text is ordered by code point, and NaN is above every number.")
@Deterministic
public final class Max implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return Extremes.create(call, 1);
  }
}
