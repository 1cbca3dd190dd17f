package com.example;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.SkipNulls;

/** An aggregate. Its state is a record, which ferry stores and ships by itself. */
@Description("The greatest value less the least.")
@Deterministic
@SkipNulls
public class Spread implements Aggregate<Double, Spread.Range, Double> {
  public record Range(double least, double greatest) {}

  @Override
  public Range start() {
    return new Range(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
  }

  @Override
  public Range add(Range range, Double value) {
    return new Range(Math.min(range.least, value), Math.max(range.greatest, value));
  }

  @Override
  public Range merge(Range left, Range right) {
    return new Range(Math.min(left.least, right.least), Math.max(left.greatest, right.greatest));
  }

  @Override
  public Double finish(Range range) {
    return range.least > range.greatest ? null : range.greatest - range.least;
  }
}
