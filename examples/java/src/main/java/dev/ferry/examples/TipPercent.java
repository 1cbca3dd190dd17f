package dev.ferry.examples;

/** A function with nothing of ferry's in it. A NULL for either primitive gives NULL. */
public class TipPercent {
  public Double evaluate(double tip, double fare) {
    return fare == 0 ? null : 100 * tip / fare;
  }
}
