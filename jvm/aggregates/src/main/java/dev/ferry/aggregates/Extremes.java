package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Call;
import dev.ferry.api.Codec;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.SqlType;
import java.util.Comparator;

/** min and max. {@code sign} is -1 for the least and 1 for the greatest. */
final class Extremes {
  private Extremes() {}

  static Aggregate<?, ?, ?> create(Call call, int sign) {
    SqlType type = Arithmetic.onlyArgument(call);
    call.returns(type);
    return switch (type.id()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> new OfIntegers(sign);
      case FLOAT, DOUBLE -> new OfFloats(sign);
      case LIST, ARRAY, MAP, STRUCT, UNION, INTERVAL ->
          throw new IllegalArgumentException(type + " has no order");
      default -> new OfAny<>(Ordering.of(type), sign);
    };
  }

  @SkipNulls
  record OfIntegers(int sign) implements Aggregate<Long, Whole, Long> {
    @Override
    public Whole start() {
      return new Whole(0);
    }

    @Override
    public Whole add(Whole state, Long input) {
      if (!state.seen || Long.compare(input, state.value) == sign) {
        state.value = input;
        state.seen = true;
      }
      return state;
    }

    @Override
    public Whole merge(Whole left, Whole right) {
      return right.seen ? add(left, right.value) : left;
    }

    @Override
    public Long finish(Whole state) {
      return state.seen ? state.value : null;
    }

    @Override
    public Codec<Whole> codec() {
      return Whole.CODEC;
    }
  }

  @SkipNulls
  record OfFloats(int sign) implements Aggregate<Double, Real, Double> {
    @Override
    public Real start() {
      return new Real(0);
    }

    @Override
    public Real add(Real state, Double input) {
      return !state.seen || Double.compare(input, state.value) == sign
          ? state.take(input, input)
          : state;
    }

    @Override
    public Real merge(Real left, Real right) {
      return right.seen ? add(left, right.value) : left;
    }

    @Override
    public Double finish(Real state) {
      return state.seen ? state.value : null;
    }

    @Override
    public Codec<Real> codec() {
      return Real.CODEC;
    }
  }

  @SkipNulls
  static final class OfAny<T> extends Fold<T> {
    private final Comparator<Object> order;
    private final int sign;

    OfAny(Comparator<Object> order, int sign) {
      this.order = order;
      this.sign = sign;
    }

    @Override
    T combine(T left, T right) {
      return Integer.signum(order.compare(right, left)) == sign ? right : left;
    }
  }
}
