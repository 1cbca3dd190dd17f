package dev.ferry.runtime.bridge;

/** ferry_status, in its order. */
public enum Status {
  OK,
  INVALID,
  NO_MEMORY,
  NOT_FOUND,
  MISMATCH,
  THROWN,
  BAD_VALUE,
  CANCELLED,
  TIMEOUT,
  POISONED,
  LIMIT,
  JVM,
  BAD_STATE,
  IO,
  SYNTAX,
  EXISTS,
  UNSUPPORTED
}
