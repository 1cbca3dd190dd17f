package dev.ferry.aggregates;

import dev.ferry.api.Codec;
import dev.ferry.api.SqlType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A mutable state for floating numbers. */
public final class Real {
  static final Codec<Real> CODEC =
      new Codec<>() {
        @Override
        public void write(Real state, DataOutput out) throws IOException {
          out.writeDouble(state.value);
          out.writeBoolean(state.seen);
          out.writeBoolean(state.sawNonFinite);
        }

        @Override
        public Real read(DataInput in) throws IOException {
          Real state = new Real(in.readDouble());
          state.seen = in.readBoolean();
          state.sawNonFinite = in.readBoolean();
          return state;
        }
      };

  double value;
  boolean seen;
  boolean sawNonFinite;

  Real(double value) {
    this.value = value;
  }

  Real take(double result, double input) {
    value = result;
    seen = true;
    // Only a result that is not finite can come from such an input.
    if (!Double.isFinite(result)) {
      sawNonFinite |= !Double.isFinite(input);
    }
    return this;
  }

  Real take(double result, Real other) {
    value = result;
    seen |= other.seen;
    sawNonFinite |= other.sawNonFinite;
    return this;
  }

  /** An infinity that no input had is an overflow. */
  Double result(String what) {
    if (!Double.isFinite(value) && !sawNonFinite) {
      throw Arithmetic.overflow(what, SqlType.DOUBLE);
    }
    return seen ? value : null;
  }
}
