package dev.ferry.bench;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;

/** The measured functions that are not among the examples. */
public final class Functions {
  private Functions() {}

  public static long plus(long a, long b) {
    return a + b;
  }

  public static Long plusBoxed(Long a, Long b) {
    return a == null || b == null ? null : a + b;
  }

  public static double sum(double[] values) {
    double sum = 0;
    for (double value : values) {
      sum += value;
    }
    return sum;
  }

  /** About the least work that a method on Strings can do, so that the crossing shows. */
  public static String mask(String email) {
    int at = email.indexOf('@');
    if (at <= 0) {
      return email;
    }
    char[] characters = email.toCharArray();
    Arrays.fill(characters, 1, at, '*');
    return new String(characters);
  }

  /** An aggregate in Doris's convention. */
  public static final class DorisSum {
    public static final class State {
      long sum;
    }

    public State create() {
      return new State();
    }

    public void destroy(State state) {}

    public void add(State state, Long value) {
      if (value != null) {
        state.sum += value;
      }
    }

    public void serialize(State state, DataOutputStream out) throws IOException {
      out.writeLong(state.sum);
    }

    public void deserialize(State state, DataInputStream in) throws IOException {
      state.sum = in.readLong();
    }

    public void merge(State state, State other) {
      state.sum += other.sum;
    }

    public Long getValue(State state) {
      return state.sum;
    }
  }
}
