package dev.ferry.api;

/**
 * An aggregate function.
 *
 * <p>A state may be mutable, or immutable and returned anew. An object of this class is used by one
 * thread at a time, but a state may move between objects.
 *
 * @param <I> one row's input. A record stands for several arguments, one for each component. NULL
 *     arrives as {@code null} unless the class has {@link SkipNulls}.
 * @param <S> the state. A record needs no {@link #codec}.
 * @param <R> the result
 */
public interface Aggregate<I, S, R> {
  /** Returns the state of no rows. */
  S start();

  /** Returns the state with one more row. It may change {@code state}. */
  S add(S state, I input);

  /**
   * Returns the state of the rows of both, those of {@code left} first. It may change {@code left},
   * and must leave {@code right} as it is.
   */
  S merge(S left, S right);

  /** Returns the result, or {@code null} for NULL. It must leave {@code state} as it is. */
  R finish(S state);

  /** Returns how to store a state that is not a record, or {@code null} to leave it to ferry. */
  default Codec<S> codec() {
    return null;
  }
}
