package dev.ferry.examples;

import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.SkipNulls;
import java.util.Arrays;

/** Orders versions by their numbers, so that 1.9 comes before 1.10. */
@Description(
    "Gives -1, 0 or 1 as the first version is older than, equal to or newer than the second")
@Deterministic
@SkipNulls
public class CompareVersions {
  public int evaluate(String left, String right) {
    return Integer.signum(Arrays.compare(numbers(left), numbers(right)));
  }

  private static int[] numbers(String version) {
    return Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
  }
}
