package dev.ferry.hiveql.query;

/**
 * A column as a query names it.
 *
 * @param table its table's alias, or null
 * @param hidden whether it is found only with its table's alias, as after USING
 * @param virtual whether every star leaves it out
 */
record Named(String table, String name, Slot slot, boolean hidden, boolean virtual) {
  Named(String table, String name, Slot slot) {
    this(table, name, slot, false, false);
  }

  Named in(Slot other) {
    return new Named(table, name, other, hidden, virtual);
  }

  @Override
  public String toString() {
    return table == null ? name : table + "." + name;
  }
}
