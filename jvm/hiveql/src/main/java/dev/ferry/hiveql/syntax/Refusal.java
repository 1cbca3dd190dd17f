package dev.ferry.hiveql.syntax;

/** A statement that cannot run, with a message for its author. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int line;

  public Refusal(String message) {
    this(0, message, null);
  }

  public Refusal(Node where, String message) {
    this(where.line(), message, null);
  }

  public Refusal(int line, String message, Throwable cause) {
    super(message, cause);
    this.line = line;
  }

  /** For what Hive has and ferry does not. {@code what} is its name, such as TRANSFORM. */
  public static Refusal unsupported(Node where, String what) {
    return new Refusal(where, "ferry hive does not support " + what);
  }

  /** Passes on what one of Hive's classes threw about {@code where}. */
  public static Refusal of(Node where, Exception cause) {
    if (cause instanceof Refusal refusal && refusal.line > 0) {
      return refusal;
    }
    boolean isMeant = !(cause instanceof RuntimeException) || cause instanceof Refusal;
    String message = isMeant && cause.getMessage() != null ? cause.getMessage() : cause.toString();
    // Hive's own position counts from the statement, and would contradict the script's.
    return new Refusal(where.line(), message.replaceFirst("^Line -?\\d+:-?\\d+ ", ""), cause);
  }

  /** Counted from 1 within the statement, or 0 if it is not known. */
  public int line() {
    return line;
  }
}
