package dev.ferry.api;

/** An aggregate whose state depends on the types or constants of the call. */
public interface AggregateFactory {
  /**
   * Returns a new aggregate, of the same class whenever the call is the same.
   *
   * @throws IllegalArgumentException to refuse the call
   */
  Aggregate<?, ?, ?> create(Call call);
}
