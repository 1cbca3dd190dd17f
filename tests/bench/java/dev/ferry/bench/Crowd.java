package dev.ferry.bench;

import dev.ferry.api.Emitter;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.TextView;
import dev.ferry.api.TextWriter;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** Functions of many shapes, which are made hot before anything is measured. */
public final class Crowd {
  public record Half(long side, String text) {}

  public long negate(long value) {
    return -value;
  }

  public Long orZero(Long value) {
    return value == null ? Long.valueOf(0) : value;
  }

  public long bits(long value) {
    return Long.bitCount(value);
  }

  public double root(double value) {
    return Math.sqrt(value);
  }

  public Double positive(Double value) {
    return value > 100 ? value : null;
  }

  @SkipNulls
  public String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }

  public String domain(String text) {
    return text == null ? "" : text.substring(text.indexOf('@') + 1);
  }

  @SkipNulls
  public void quote(TextView text, TextWriter out) {
    out.append((byte) '"').append(text).append("\"");
  }

  @SkipNulls
  public void initial(TextView text, TextWriter out) {
    out.append(text, 0, 1).repeat((byte) '.', 3);
  }

  public String hex(long value) {
    return Long.toHexString(value);
  }

  @SkipNulls
  public long hash(String text) {
    return text.hashCode();
  }

  @SkipNulls
  public long length(TextView text) {
    return text.codePointCount();
  }

  @SkipNulls
  public Iterator<String> parts(String text) {
    return List.of(text.split("@", -1)).iterator();
  }

  @SkipNulls
  public void twice(String text, Emitter<String> rows) {
    rows.emit(text);
    rows.emit(text);
  }

  @SkipNulls
  public void halves(String text, Emitter<Half> rows) {
    rows.emit(new Half(0, text.substring(0, text.length() / 2)));
    rows.emit(new Half(1, text.substring(text.length() / 2)));
  }
}
