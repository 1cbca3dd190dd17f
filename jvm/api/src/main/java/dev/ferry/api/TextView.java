package dev.ferry.api;

/** A VARCHAR argument as UTF-8 bytes, read in place. Indices count bytes, not characters. */
public interface TextView extends BytesView {
  /** Returns the number of code points. */
  int codePointCount();

  /** Returns a copy that the caller may keep. It fails the row if the bytes are not UTF-8. */
  @Override
  String toString();
}
