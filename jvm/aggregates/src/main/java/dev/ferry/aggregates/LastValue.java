package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.AggregateFactory;
import dev.ferry.api.Call;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;

/** The value, NULL or not, of the row whose ordering arguments are greatest. */
@Name("ferry_last_value")
@Description("The value, NULL or not, of the row whose ordering arguments are greatest.")
@Deterministic
public final class LastValue implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return new Pick<>(call, Pick.LAST, false);
  }
}
