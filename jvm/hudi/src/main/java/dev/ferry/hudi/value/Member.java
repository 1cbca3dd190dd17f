package dev.ferry.hudi.value;

import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;

/** A column of a record, or a member of a nested one, as {@code a.b} names it. */
public final class Member {
  private final int[] positions;
  private final Schema type;

  public Member(Schema record, String path) {
    String[] names = path.split("\\.", -1);
    positions = new int[names.length];
    Schema reached = record;
    for (int i = 0; i < names.length; i++) {
      Schema.Field field = reached.getField(names[i]);
      positions[i] = field.pos();
      reached = Schemas.required(field.schema());
    }
    type = reached;
  }

  /** The column that holds what a path names. */
  public static String columnOf(String path) {
    return path.replaceFirst("\\..*", "");
  }

  public Schema type() {
    return type;
  }

  public Object of(IndexedRecord record) {
    Object value = record;
    for (int i = 0; i < positions.length && value != null; i++) {
      value = ((IndexedRecord) value).get(positions[i]);
    }
    return value;
  }
}
