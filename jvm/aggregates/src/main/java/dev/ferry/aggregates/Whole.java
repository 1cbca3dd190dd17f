package dev.ferry.aggregates;

import dev.ferry.api.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A mutable state for integers, so that adding a row allocates nothing. */
public final class Whole {
  static final Codec<Whole> CODEC =
      new Codec<>() {
        @Override
        public void write(Whole state, DataOutput out) throws IOException {
          out.writeLong(state.value);
          out.writeInt(state.extra);
          out.writeBoolean(state.seen);
        }

        @Override
        public Whole read(DataInput in) throws IOException {
          Whole state = new Whole(in.readLong());
          state.extra = in.readInt();
          state.seen = in.readBoolean();
          return state;
        }
      };

  long value;

  /** What an aggregate needs beyond 64 bits. */
  int extra;

  boolean seen;

  Whole(long value) {
    this.value = value;
  }
}
