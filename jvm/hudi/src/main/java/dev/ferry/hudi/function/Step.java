package dev.ferry.hudi.function;

import dev.ferry.hudi.write.Progress;

/** A scalar that gives {@link Progress#report}. */
public final class Step {
  public String evaluate() {
    return Progress.report();
  }
}
