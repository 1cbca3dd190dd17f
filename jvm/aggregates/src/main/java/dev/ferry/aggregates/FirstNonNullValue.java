package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.AggregateFactory;
import dev.ferry.api.Call;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;

/** Of the values that are not NULL, the one whose ordering arguments are least. */
@Name("ferry_first_non_null_value")
@Description("Of the values that are not NULL, the one whose ordering arguments are least.")
@Deterministic
public final class FirstNonNullValue implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return new Pick<>(call, Pick.FIRST, true);
  }
}
