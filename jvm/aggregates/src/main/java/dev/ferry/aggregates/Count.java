package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.AggregateFactory;
import dev.ferry.api.BytesView;
import dev.ferry.api.Call;
import dev.ferry.api.Codec;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.Reversible;
import dev.ferry.api.SkipNulls;

/** The number of values that are not NULL. */
@Name("ferry_count")
@Description("The number of values that are not NULL.")
@Deterministic
@SkipNulls
public final class Count implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return switch (Arithmetic.onlyArgument(call).id()) {
      // A view reads none of the bytes.
      case VARCHAR, BLOB, FIXED_BINARY -> new Counter<BytesView>() {};
      default -> new Counter<>();
    };
  }

  static class Counter<T> implements Reversible<T, Whole, Long> {
    @Override
    public Whole start() {
      return new Whole(0);
    }

    @Override
    public Whole add(Whole state, T input) {
      state.value++;
      return state;
    }

    @Override
    public Whole remove(Whole state, T input) {
      state.value--;
      return state;
    }

    @Override
    public Whole merge(Whole left, Whole right) {
      left.value += right.value;
      return left;
    }

    @Override
    public Long finish(Whole state) {
      return state.value;
    }

    @Override
    public Codec<Whole> codec() {
      return Whole.CODEC;
    }
  }
}
