package dev.ferry.bench;

/** A grouped sum that boxes each stride first. Its states lie in an array, not a map. */
public final class BoxedSums extends Technique {
  private final Functions.DorisSum sum = new Functions.DorisSum();
  private Functions.DorisSum.State[] states;

  @Override
  public void reset() {
    states = new Functions.DorisSum.State[groupCount];
    for (int group = 0; group < groupCount; group++) {
      states[group] = sum.create();
    }
  }

  @Override
  public void run(int first, int end) {
    Long[] values = Additions.box(in, first, end);
    for (int i = 0; i < values.length; i++) {
      sum.add(states[intAt(groups, first + i)], values[i]);
    }
  }

  @Override
  public void publish() {
    for (int group = 0; group < groupCount; group++) {
      putLong(group, sum.getValue(states[group]));
    }
  }
}
