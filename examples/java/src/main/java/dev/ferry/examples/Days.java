package dev.ferry.examples;

import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.Table;
import java.time.LocalDate;
import java.util.stream.Stream;

/** A table function that returns its rows lazily, so that any number of them takes no memory. */
@Name("days")
@Description("A row for each day from the first up to, not including, the last.")
@Deterministic
@SkipNulls
@Table(column = "day")
public class Days {
  public Stream<LocalDate> evaluate(LocalDate from, LocalDate until) {
    return from.isBefore(until) ? from.datesUntil(until) : Stream.empty();
  }
}
