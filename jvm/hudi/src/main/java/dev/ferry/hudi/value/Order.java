package dev.ferry.hudi.value;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;

/** Writes a row's ordering values as bytes that compare as the values do. NULL is the least. */
public final class Order {
  private final Member[] members;

  public Order(Schema record, List<String> paths) {
    members = paths.stream().map(path -> new Member(record, path)).toArray(Member[]::new);
  }

  /** Refuses a column that has no order. */
  public static void check(Schema record, List<String> paths) {
    for (String path : paths) {
      if (!Schemas.toSql(new Member(record, path).type(), path).children().isEmpty()) {
        throw new Failure(
            Status.UNSUPPORTED, "column " + path + " is nested, so it cannot order rows");
      }
    }
  }

  /** Returns whether any of them is NULL. */
  public boolean write(IndexedRecord row, DataOutput out) throws IOException {
    boolean hasNull = false;
    for (Member member : members) {
      Object value = member.of(row);
      out.writeBoolean(value != null);
      if (value == null) {
        hasNull = true;
      } else {
        write(value, member.type(), out);
      }
    }
    return hasNull;
  }

  private static void write(Object value, Schema type, DataOutput out) throws IOException {
    switch (type.getType()) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case INT, LONG -> out.writeLong(((Number) value).longValue() ^ Long.MIN_VALUE);
      case FLOAT, DOUBLE -> {
        long bits = Double.doubleToLongBits(((Number) value).doubleValue());
        out.writeLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
      }
      case BYTES, FIXED -> {
        byte[] bytes = FromAvro.bytesOf(value);
        if (Schemas.logicalName(type).equals("decimal")) {
          BigInteger digits = new BigInteger(bytes);
          out.writeLong(digits.shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE);
          out.writeLong(digits.longValue());
        } else {
          writeEnded(bytes, out);
        }
      }
      default -> writeEnded(value.toString().getBytes(StandardCharsets.UTF_8), out);
    }
  }

  private static void writeEnded(byte[] bytes, DataOutput out) throws IOException {
    for (byte each : bytes) {
      out.write(each);
      if (each == 0) {
        out.write(1);
      }
    }
    out.writeShort(0);
  }

  /** Whether a delete with these values goes by arrival, as in Hudi: see docs/merge.md. */
  public boolean isAbsent(IndexedRecord row) {
    if (members.length != 1) {
      return members.length == 0;
    }
    Object value = members[0].of(row);
    return value == null || (value.equals(0) && Schemas.logicalName(members[0].type()).isEmpty());
  }
}
