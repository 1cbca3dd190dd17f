package dev.ferry.api;

/** Writes a VARCHAR result. The row fails if what was appended is not UTF-8 as a whole. */
public interface TextWriter extends BytesWriter {
  /** Appends {@code text} as UTF-8. */
  TextWriter append(String text);

  /** Appends one code point as UTF-8. */
  TextWriter appendCodePoint(int codePoint);

  @Override
  TextWriter append(byte value);

  @Override
  TextWriter append(byte[] bytes);

  @Override
  TextWriter append(BytesView view);

  @Override
  TextWriter append(BytesView view, int from, int to);

  @Override
  TextWriter repeat(byte value, int count);
}
