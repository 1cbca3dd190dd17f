package dev.ferry.api;

/**
 * Writes a BLOB result straight into the engine's buffer, as the last parameter of a {@code void}
 * method. After the call, or on another thread, it throws {@link IllegalStateException}. Only ferry
 * implements it.
 */
public interface BytesWriter {
  /** Appends one byte. */
  BytesWriter append(byte value);

  /** Appends all of {@code bytes}. */
  BytesWriter append(byte[] bytes);

  /** Appends all of {@code view}. */
  BytesWriter append(BytesView view);

  /** Appends the bytes of {@code view} from {@code from} up to, not including, {@code to}. */
  BytesWriter append(BytesView view, int from, int to);

  /** Appends {@code value}, {@code count} times. */
  BytesWriter repeat(byte value, int count);

  /** Makes the result NULL, whatever is appended. */
  void setNull();
}
