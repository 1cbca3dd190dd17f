package dev.ferry.aggregates;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.api.Aggregate;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.Test;

/**
 * However the rows are split, integers give the exact result or, if that does not fit, an error.
 */
class ExactnessTest {
  private static final long[] EDGES = {
    0, 1, -1, 2, -2, 3, 1L << 31, -(1L << 32), 1L << 62, 3037000500L, Long.MAX_VALUE, Long.MIN_VALUE
  };

  private static void check(
      Aggregate<Long, Whole, Long> aggregate, BinaryOperator<BigInteger> exact) {
    Random random = new Random(4);
    for (int round = 0; round < 20_000; round++) {
      Whole[] parts = {aggregate.start(), aggregate.start()};
      long[] rows =
          random.ints(1 + random.nextInt(4), 0, EDGES.length).mapToLong(i -> EDGES[i]).toArray();
      for (long row : rows) {
        int part = random.nextInt(2);
        parts[part] = aggregate.add(parts[part], row);
      }
      Whole merged = aggregate.merge(parts[0], parts[1]);
      BigInteger expected =
          Arrays.stream(rows).mapToObj(BigInteger::valueOf).reduce(exact).orElseThrow();
      if (expected.bitLength() < 64) {
        assertEquals(expected.longValue(), aggregate.finish(merged), Arrays.toString(rows));
      } else {
        assertThrows(
            ArithmeticException.class, () -> aggregate.finish(merged), Arrays.toString(rows));
      }
    }
  }

  @Test
  void sums() {
    check(new Sum.OfIntegers(), BigInteger::add);
  }

  @Test
  void products() {
    check(new Product.OfIntegers(), BigInteger::multiply);
  }
}
