package dev.ferry.aggregates;

import dev.ferry.api.Aggregate;

/**
 * An aggregate that combines values two at a time. Its class must skip NULLs. No rows give NULL.
 */
abstract class Fold<T> implements Aggregate<T, Held<T>, T> {
  abstract T combine(T left, T right);

  @Override
  public Held<T> start() {
    return new Held<>(null);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // It only saves making a state.
  public Held<T> add(Held<T> state, T input) {
    T combined = state.value() == null ? input : combine(state.value(), input);
    return combined == state.value() ? state : new Held<>(combined);
  }

  @Override
  public Held<T> merge(Held<T> left, Held<T> right) {
    return right.value() == null ? left : add(left, right.value());
  }

  @Override
  public T finish(Held<T> state) {
    return state.value();
  }
}
