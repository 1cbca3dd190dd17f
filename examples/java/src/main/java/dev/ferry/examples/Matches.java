package dev.ferry.examples;

import dev.ferry.api.Call;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;
import java.util.regex.Pattern;

/** A set-up method sees constants before the first row, and may refuse the call. */
@Name("matches")
@Description("Whether a text holds a match of a constant regular expression.")
@Deterministic
@SkipNulls
public class Matches {
  private Pattern pattern;

  public void setUp(Call call) {
    String expression = call.constant(1, String.class);
    pattern = expression == null ? null : Pattern.compile(expression);
  }

  public boolean evaluate(String text, String expression) {
    return pattern.matcher(text).find();
  }
}
