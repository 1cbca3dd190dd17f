package dev.ferry.bench;

import java.lang.reflect.Method;

/** The techniques for {@code a + b}. */
public final class Additions {
  private Additions() {}

  public static final class Direct extends Technique {
    @Override
    public void run(int first, int end) {
      long a = in + 8L * first;
      long b = secondIn + 8L * first;
      long sums = out + 8L * first;
      for (int row = 0, count = end - first; row < count; row++) {
        UNSAFE.putLong(null, sums + 8L * row, Functions.plus(longAt(a, row), longAt(b, row)));
      }
    }
  }

  public static final class Single extends Technique {
    @Override
    public void run(int row, int end) {
      putLong(row, Functions.plus(longAt(in, row), longAt(secondIn, row)));
    }
  }

  public static final class Reflective extends Technique {
    private Method add;

    @Override
    public void reset() throws NoSuchMethodException {
      add = Functions.class.getMethod("plus", long.class, long.class);
      add.setAccessible(true);
    }

    @Override
    public void run(int first, int end) throws ReflectiveOperationException {
      for (int row = first; row < end; row++) {
        putLong(row, (Long) add.invoke(null, longAt(in, row), longAt(secondIn, row)));
      }
    }
  }

  public static final class Boxed extends Technique {
    @Override
    public void run(int first, int end) {
      Long[] a = box(in, first, end);
      Long[] b = box(secondIn, first, end);
      Long[] sums = new Long[a.length];
      for (int i = 0; i < sums.length; i++) {
        sums[i] = Functions.plusBoxed(a[i], b[i]);
      }
      for (int i = 0; i < sums.length; i++) {
        putLong(first + i, sums[i]);
      }
    }
  }

  static Long[] box(long column, int first, int end) {
    Long[] boxes = new Long[end - first];
    for (int i = 0; i < boxes.length; i++) {
      boxes[i] = Technique.longAt(column, first + i);
    }
    return boxes;
  }
}
