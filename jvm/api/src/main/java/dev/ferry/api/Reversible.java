package dev.ferry.api;

/** An aggregate that can take a row out again, which makes sliding windows cheaper. */
public interface Reversible<I, S, R> extends Aggregate<I, S, R> {
  /** Returns the state without its oldest row, which is {@code input}. */
  S remove(S state, I input);
}
