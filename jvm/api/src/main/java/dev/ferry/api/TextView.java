package dev.ferry.api;

/** A VARCHAR argument as UTF-8 bytes, read in place. Indices count bytes, not characters. */
public interface TextView extends BytesView {
  /** Returns the number of code points. */
  default int codePointCount() {
    return codePointCount(0, length());
  }

  /** Returns the number of code points that start in the bytes from {@code from} to {@code to}. */
  int codePointCount(int from, int to);

  /** Returns a copy that the caller may keep. It fails the row if the bytes are not UTF-8. */
  @Override
  String toString();
}
