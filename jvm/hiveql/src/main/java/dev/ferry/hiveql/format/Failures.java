package dev.ferry.hiveql.format;

import dev.ferry.hiveql.syntax.Refusal;

/** Says which file one of Hive's readers or writers failed on. */
final class Failures {
  private Failures() {}

  static Refusal of(String attempt, Exception failure) {
    if (failure instanceof Refusal refusal) {
      return refusal;
    }
    Throwable root = failure;
    for (int depth = 0; root.getCause() != null && depth < 16; depth++) {
      root = root.getCause();
    }
    boolean isMeant = !(root instanceof RuntimeException) && root.getMessage() != null;
    return new Refusal(0, attempt + ": " + (isMeant ? root.getMessage() : root), failure);
  }
}
