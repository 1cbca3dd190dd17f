package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.AggregateFactory;
import dev.ferry.api.Call;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;

/** The least value. Text is ordered by code point. */
@Name("ferry_min")
@Description("The least value. Text is ordered by code point.")
@Deterministic
public final class Min implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return Extremes.create(call, -1);
  }
}
