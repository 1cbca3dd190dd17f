package dev.ferry.bench;

import java.lang.reflect.Method;

/** The techniques for masking an email address. */
public final class Masks {
  private Masks() {}

  /** On strings that are ready, and with results that go nowhere. */
  public static final class Alone extends Technique {
    private String[] emails;
    public long consumed;

    @Override
    public void reset() {
      emails = allTexts();
    }

    @Override
    public void run(int first, int end) {
      long total = 0;
      for (int row = first; row < end; row++) {
        String masked = Functions.mask(emails[row]);
        total += masked.charAt(masked.length() / 2);
      }
      consumed += total;
    }

    @Override
    public void publish() {
      for (int row = 0; row < rows; row++) {
        putText(row, Functions.mask(emails[row]));
      }
    }
  }

  public static final class Direct extends Technique {
    @Override
    public void run(int first, int end) {
      for (int row = first; row < end; row++) {
        putText(row, Functions.mask(textAt(row)));
      }
    }
  }

  public static final class Single extends Technique {
    @Override
    public void run(int row, int end) {
      putText(row, Functions.mask(textAt(row)));
    }
  }

  public static final class Reflective extends Technique {
    private Method mask;

    @Override
    public void reset() throws NoSuchMethodException {
      mask = Functions.class.getMethod("mask", String.class);
      mask.setAccessible(true);
    }

    @Override
    public void run(int first, int end) throws ReflectiveOperationException {
      for (int row = first; row < end; row++) {
        putText(row, (String) mask.invoke(null, textAt(row)));
      }
    }
  }

  public static final class Boxed extends Technique {
    @Override
    public void run(int first, int end) {
      String[] texts = new String[end - first];
      for (int i = 0; i < texts.length; i++) {
        texts[i] = textAt(first + i);
      }
      for (int i = 0; i < texts.length; i++) {
        texts[i] = Functions.mask(texts[i]);
      }
      for (int i = 0; i < texts.length; i++) {
        putText(first + i, texts[i]);
      }
    }
  }
}
