package dev.ferry.aggregates;

/** A state of one value, which is null until there is a row. */
public record Held<T>(T value) {}
