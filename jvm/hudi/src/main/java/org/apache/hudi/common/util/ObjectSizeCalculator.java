package org.apache.hudi.common.util;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.read.BufferedRecord;

/**
 * In place of Hudi's class of this name, by which it decides when rows spill. That one measures
 * with JOL, which prints warnings and tries to attach to its own JVM. An estimate is enough.
 */
public final class ObjectSizeCalculator {
  private static final long OBJECT = 32;
  private static final long WRAPPER = 256;

  private ObjectSizeCalculator() {}

  public static long getObjectSize(Object value) {
    if (value == null || value instanceof Schema) {
      return 0;
    }
    if (value instanceof BufferedRecord<?> record) {
      return WRAPPER + getObjectSize(record.getRecord());
    }
    if (value instanceof HoodieRecord<?> record) {
      return WRAPPER + getObjectSize(record.getData());
    }
    return OBJECT + contentOf(value);
  }

  private static long contentOf(Object value) {
    if (value instanceof IndexedRecord record) {
      long size = 0;
      for (Schema.Field field : record.getSchema().getFields()) {
        size += Long.BYTES + getObjectSize(record.get(field.pos()));
      }
      return size;
    }
    if (value instanceof Collection<?> items) {
      return items.stream().mapToLong(item -> Long.BYTES + getObjectSize(item)).sum();
    }
    if (value instanceof Map<?, ?> map) {
      return OBJECT * map.size() + contentOf(map.keySet()) + contentOf(map.values());
    }
    if (value instanceof CharSequence text) {
      return OBJECT + 2L * text.length();
    }
    if (value instanceof GenericFixed fixed) {
      return OBJECT + fixed.bytes().length;
    }
    return value instanceof ByteBuffer bytes ? OBJECT + bytes.capacity() : 0;
  }
}
