package dev.ferry.hiveql.query;

/**
 * A column as a query names it.
 *
 * @param table its table's alias, or null
 * @param hidden whether it is found only with its table's alias, as after USING
 */
record Named(String table, String name, Slot slot, boolean hidden) {
  Named(String table, String name, Slot slot) {
    this(table, name, slot, false);
  }

  Named in(Slot other) {
    return new Named(table, name, other, hidden);
  }

  @Override
  public String toString() {
    return table == null ? name : table + "." + name;
  }
}
