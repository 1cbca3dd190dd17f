package dev.ferry.hudi.spill;

/** Gives entries in turn. */
public interface Cursor {
  /** Null at the end. The view holds until the next call. */
  Entry next();
}
