package dev.ferry.api;

import java.time.Duration;
import java.util.Objects;

/** A SQL INTERVAL. Its parts are separate, since months and days vary in length. */
public record Interval(int months, int days, Duration time) {
  /** Refuses a null {@code time}. */
  public Interval {
    Objects.requireNonNull(time, "time");
  }
}
