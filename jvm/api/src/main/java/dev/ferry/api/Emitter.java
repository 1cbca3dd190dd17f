package dev.ferry.api;

/**
 * Takes a table function's rows, as the last parameter of {@code evaluate}. It works only until
 * that call returns, and on its thread.
 */
public interface Emitter<T> {
  /** Adds a row. It is copied at once, so {@code row} may be changed and given again. */
  void emit(T row);
}
