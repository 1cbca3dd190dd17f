package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.AggregateFactory;
import dev.ferry.api.Call;
import dev.ferry.api.Codec;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.SqlType;
import java.math.BigDecimal;

/**
 * The sum. Only the total must fit its type, so the order of the rows cannot decide an overflow.
 */
@Name("ferry_sum")
@Description("The sum of the values that are not NULL. Overflow is an error.")
@Deterministic
@SkipNulls
public final class Sum implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return switch (Arithmetic.of(call)) {
      case INTEGERS -> new OfIntegers();
      case FLOATS -> new OfFloats();
      case DECIMALS -> new OfDecimals();
    };
  }

  /** {@code extra} counts the times that the sum has wrapped round. */
  static final class OfIntegers implements Aggregate<Long, Whole, Long> {
    @Override
    public Whole start() {
      return new Whole(0);
    }

    @Override
    public Whole add(Whole state, Long input) {
      long addend = input;
      long sum = state.value + addend;
      if (((state.value ^ sum) & (addend ^ sum)) < 0) {
        state.extra = Math.addExact(state.extra, Long.signum(addend));
      }
      state.value = sum;
      state.seen = true;
      return state;
    }

    @Override
    public Whole merge(Whole left, Whole right) {
      left.extra = Math.addExact(left.extra, right.extra);
      return right.seen ? add(left, right.value) : left;
    }

    @Override
    public Long finish(Whole state) {
      if (state.extra != 0) {
        throw Arithmetic.overflow("sum", SqlType.BIGINT);
      }
      return state.seen ? state.value : null;
    }

    @Override
    public Codec<Whole> codec() {
      return Whole.CODEC;
    }
  }

  static final class OfFloats implements Aggregate<Double, Real, Double> {
    @Override
    public Real start() {
      return new Real(0);
    }

    @Override
    public Real add(Real state, Double input) {
      return state.take(state.value + input, input);
    }

    @Override
    public Real merge(Real left, Real right) {
      return left.take(left.value + right.value, right);
    }

    @Override
    public Double finish(Real state) {
      return state.result("sum");
    }

    @Override
    public Codec<Real> codec() {
      return Real.CODEC;
    }
  }

  static final class OfDecimals extends Fold<BigDecimal> {
    @Override
    BigDecimal combine(BigDecimal left, BigDecimal right) {
      return left.add(right);
    }
  }
}
