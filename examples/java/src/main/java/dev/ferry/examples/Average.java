package dev.ferry.examples;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;

/** An aggregate. Its state is a record, so ferry stores and ships it with no more code. */
@Name("average")
@Description("The mean of the values that are not NULL.")
@Deterministic
@SkipNulls
public class Average implements Aggregate<Double, Average.Total, Double> {
  public record Total(double sum, long count) {}

  @Override
  public Total start() {
    return new Total(0, 0);
  }

  @Override
  public Total add(Total total, Double value) {
    return new Total(total.sum + value, total.count + 1);
  }

  @Override
  public Total merge(Total left, Total right) {
    return new Total(left.sum + right.sum, left.count + right.count);
  }

  @Override
  public Double finish(Total total) {
    return total.count == 0 ? null : total.sum / total.count;
  }
}
