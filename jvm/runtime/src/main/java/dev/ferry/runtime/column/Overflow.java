package dev.ferry.runtime.column;

/** Leaves the loop when a result does not fit. The kernel holds what is needed. */
public final class Overflow extends RuntimeException {
  @SuppressWarnings("StaticAssignmentOfThrowable") // It has no trace and no state.
  public static final Overflow INSTANCE = new Overflow();

  private Overflow() {
    super(null, null, false, false);
  }
}
