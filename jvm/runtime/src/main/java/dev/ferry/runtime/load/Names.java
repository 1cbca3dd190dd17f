package dev.ferry.runtime.load;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** "Did you mean" hints. */
public final class Names {
  private static final int MOST_HINTS = 3;

  private Names() {}

  /** Text to end a message with, which is empty if no name is near. Packages count least. */
  public static String hint(String wanted, Collection<String> names) {
    String simple = simple(wanted);
    int tolerance = Math.max(2, simple.length() / 3);
    List<String> near =
        names.stream()
            .distinct()
            .filter(
                name ->
                    Math.abs(simple(name).length() - simple.length()) <= tolerance
                        && distance(simple, simple(name)) <= tolerance)
            .sorted(
                Comparator.comparingInt((String name) -> distance(simple, simple(name)))
                    .thenComparing(Comparator.naturalOrder()))
            .limit(MOST_HINTS)
            .toList();
    return near.isEmpty() ? "" : "; did you mean " + String.join(" or ", near) + "?";
  }

  private static String simple(String name) {
    return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1)
        .toLowerCase(Locale.ROOT);
  }

  private static int distance(String left, String right) {
    int[] row = IntStream.rangeClosed(0, right.length()).toArray();
    for (int i = 1; i <= left.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j <= right.length(); j++) {
        int replaced = diagonal + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[right.length()];
  }
}
