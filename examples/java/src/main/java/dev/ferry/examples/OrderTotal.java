package dev.ferry.examples;

import dev.ferry.api.Decimal;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;
import java.math.BigDecimal;
import java.util.List;

/**
 * Generic signatures give the SQL types: this takes a list of structs and gives a DECIMAL(18,2).
 */
@Name("order_total")
@Description("The total of an order's lines.")
@Deterministic
@SkipNulls
public class OrderTotal {
  public record Line(Integer quantity, @Decimal(precision = 10, scale = 2) BigDecimal price) {}

  @Decimal(precision = 18, scale = 2)
  public BigDecimal evaluate(List<Line> lines) {
    BigDecimal total = BigDecimal.ZERO;
    for (Line line : lines) {
      if (line != null && line.quantity != null && line.price != null) {
        total = total.add(line.price.multiply(BigDecimal.valueOf(line.quantity)));
      }
    }
    return total;
  }
}
