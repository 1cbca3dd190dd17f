package dev.ferry.runtime.function;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.BaseStream;

/** The rows that a table function returned, and whatever must be closed after them. */
record Rows(Object source, Iterator<?> iterator) {
  static Rows of(Object source) {
    return source == null ? null : new Rows(source, iterate(source));
  }

  private static Iterator<?> iterate(Object source) {
    if (source instanceof Object[] array) {
      return Arrays.asList(array).iterator();
    }
    if (source instanceof Iterable<?> iterable) {
      return iterable.iterator();
    }
    if (source instanceof Iterator<?> iterator) {
      return iterator;
    }
    if (source instanceof BaseStream<?, ?> stream) {
      return stream.iterator();
    }
    return new PrimitiveArray(source);
  }

  void close() throws Exception {
    try {
      if (iterator != source && iterator instanceof AutoCloseable closeable) {
        closeable.close();
      }
    } finally {
      if (source instanceof AutoCloseable closeable) {
        closeable.close();
      }
    }
  }

  private static final class PrimitiveArray implements Iterator<Object> {
    private final Object array;
    private int next;

    PrimitiveArray(Object array) {
      this.array = array;
    }

    @Override
    public boolean hasNext() {
      return next < Array.getLength(array);
    }

    // Array.get is a native call, so the usual types go round it.
    @Override
    public Object next() {
      int index = next++;
      if (array instanceof long[] longs) {
        return longs[index];
      }
      if (array instanceof int[] ints) {
        return ints[index];
      }
      return array instanceof double[] doubles ? (Object) doubles[index] : Array.get(array, index);
    }
  }
}
