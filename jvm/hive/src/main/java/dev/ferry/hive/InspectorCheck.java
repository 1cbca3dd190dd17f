package dev.ferry.hive;

import dev.ferry.runtime.error.Failure;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.hive.common.type.HiveBaseChar;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ReflectionStructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObject;
import org.apache.hadoop.io.Text;

/** What a function's inspector says of its results, with the checks that hold it to that. */
public record InspectorCheck(String function, ObjectInspector inspector) {
  public Failure mismatch(Object value) {
    String held = "";
    if (inspector instanceof PrimitiveObjectInspector leaf) {
      held =
          " ("
              + (leaf.preferWritable()
                      ? leaf.getPrimitiveWritableClass()
                      : leaf.getJavaPrimitiveClass())
                  .getName()
              + ")";
    }
    return failure(held + " but gave a " + value.getClass().getTypeName());
  }

  private Failure failure(String how) {
    return Failure.badValue(function + " promised " + inspector.getTypeName() + how);
  }

  /** A standard list's elements. */
  public Object[] elements(Object value) {
    // First, since a test for an interface is slow to fail.
    if (value instanceof Object[] array) {
      return array;
    }
    if (value instanceof Collection<?> list) {
      return list.toArray();
    }
    throw mismatch(value);
  }

  /** A struct's members. Hive takes a bare value for a struct of one. */
  public Object[] members(Object value, int count) {
    Object[] members;
    if (inspector instanceof ReflectionStructObjectInspector struct) {
      try {
        members = struct.getStructFieldsDataAsList(value).toArray();
      } catch (RuntimeException e) {
        throw mismatch(value);
      }
    } else if (count == 1 && !(value instanceof Object[] || value instanceof List)) {
      members = new Object[] {value};
    } else {
      members = elements(value);
    }
    if (members.length != count) {
      throw failure(
          " but gave a " + value.getClass().getTypeName() + " of " + members.length + " values");
    }
    return members;
  }

  public int tag(UnionObject union, int count) {
    if (union.getTag() < 0 || union.getTag() >= count) {
      throw failure(" but gave the tag " + union.getTag());
    }
    return union.getTag();
  }

  /** A primitive's Writable. It is null where Hive says so, as for a decimal that is too large. */
  public Object writable(Object value) {
    try {
      return ((PrimitiveObjectInspector) inspector).getPrimitiveWritableObject(value);
    } catch (ClassCastException e) {
      throw mismatch(value);
    }
  }

  /** Hive's inspector for String also reads its other kinds of text. */
  public String text(Object value) {
    if (value instanceof CharSequence || value instanceof Text || value instanceof HiveBaseChar) {
      return value.toString();
    }
    throw mismatch(value);
  }
}
