package dev.ferry.api;

/**
 * A BLOB or VARCHAR argument, read where the engine keeps it.
 *
 * <p>The view shows the next row as soon as the function returns, so copy what must be kept. After
 * its batch, or on another thread, it throws {@link IllegalStateException}. Only ferry implements
 * it.
 */
public interface BytesView {
  /** Returns the number of bytes. */
  int length();

  /** Returns the byte at {@code index}. */
  byte byteAt(int index);

  /** Returns the index of the first {@code value} at or after {@code from}, or -1. */
  int indexOf(byte value, int from);

  /** Returns the index of the first {@code value}, or -1. */
  default int indexOf(byte value) {
    return indexOf(value, 0);
  }

  /** Returns whether the view holds exactly {@code bytes}. */
  boolean contentEquals(byte[] bytes);

  /** Returns a copy that the caller may keep. */
  byte[] toByteArray();
}
