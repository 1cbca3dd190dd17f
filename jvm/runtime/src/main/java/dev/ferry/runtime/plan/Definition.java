package dev.ferry.runtime.plan;

/** A class that a convention has recognised. Many threads may bind it at once. */
public interface Definition {
  Info info();

  /** Gives a ScalarPlan, AggregatePlan or TablePlan, by the kind in {@link #info}. */
  Plan bind(CallSite site) throws Throwable;
}
