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
import java.math.MathContext;

/** The product. A zero anywhere gives zero, whatever the other rows would have reached. */
@Name("ferry_product")
@Description("The product of the values that are not NULL. Overflow is an error.")
@Deterministic
@SkipNulls
public final class Product implements AggregateFactory {
  @Override
  public Aggregate<?, ?, ?> create(Call call) {
    return switch (Arithmetic.of(call)) {
      case INTEGERS -> new OfIntegers();
      case FLOATS -> new OfFloats();
      case DECIMALS -> new OfDecimals();
    };
  }

  /**
   * {@code value} is minus the magnitude, which reaches one further than the magnitude would, or
   * else TOO_LARGE. {@code extra} is 1 if the product is negative.
   */
  static final class OfIntegers implements Aggregate<Long, Whole, Long> {
    private static final long TOO_LARGE = 1;

    @Override
    public Whole start() {
      return new Whole(-1);
    }

    private static Whole multiply(Whole state, long factor, int negative) {
      long product = -(state.value * factor);
      boolean fits =
          state.value != TOO_LARGE
              && factor != TOO_LARGE
              && Math.multiplyHigh(state.value, factor) == 0
              && product <= 0;
      state.value = fits || state.value == 0 || factor == 0 ? product : TOO_LARGE;
      state.extra ^= negative;
      return state;
    }

    @Override
    public Whole add(Whole state, Long input) {
      state.seen = true;
      return input < 0 ? multiply(state, input, 1) : multiply(state, -input, 0);
    }

    @Override
    public Whole merge(Whole left, Whole right) {
      left.seen |= right.seen;
      return multiply(left, right.value, right.extra);
    }

    @Override
    public Long finish(Whole state) {
      if (state.value == TOO_LARGE || (state.value == Long.MIN_VALUE && state.extra == 0)) {
        throw Arithmetic.overflow("product", SqlType.BIGINT);
      }
      if (!state.seen) {
        return null;
      }
      return state.extra == 0 ? -state.value : state.value;
    }

    @Override
    public Codec<Whole> codec() {
      return Whole.CODEC;
    }
  }

  static final class OfFloats implements Aggregate<Double, Real, Double> {
    @Override
    public Real start() {
      return new Real(1);
    }

    @Override
    public Real add(Real state, Double input) {
      return state.take(state.value * input, input);
    }

    @Override
    public Real merge(Real left, Real right) {
      return left.take(left.value * right.value, right);
    }

    @Override
    public Double finish(Real state) {
      return state.result("product");
    }

    @Override
    public Codec<Real> codec() {
      return Real.CODEC;
    }
  }

  static final class OfDecimals extends Fold<BigDecimal> {
    /** Twice the digits of the widest DECIMAL. An exact product would grow with every row. */
    private static final MathContext DIGITS = new MathContext(152);

    @Override
    BigDecimal combine(BigDecimal left, BigDecimal right) {
      return left.multiply(right, DIGITS);
    }
  }
}
