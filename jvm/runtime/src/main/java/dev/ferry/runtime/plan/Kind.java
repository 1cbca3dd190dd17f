package dev.ferry.runtime.plan;

/** ferry_kind, in its order. */
public enum Kind {
  AUTO,
  SCALAR,
  AGGREGATE,
  TABLE
}
