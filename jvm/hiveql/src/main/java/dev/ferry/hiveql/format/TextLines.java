package dev.ferry.hiveql.format;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.io.Text;

/**
 * The lines that Hadoop's TextInputFormat finds in a range of an uncompressed file: those that
 * begin after its first byte, and no later than just past its last. Hadoop's file system, which
 * this does without, takes longer to start than a small query takes to run.
 */
final class TextLines implements Records {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int LONGEST_LINE = 1 << 30;
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final RandomAccessFile file;
  private final long last;
  private final Text line = new Text();
  private byte[] buffer = new byte[BUFFER_BYTES];

  /** Where in the file the buffer begins. */
  private long base;

  private int at;
  private int filled;
  private boolean isSpent;

  TextLines(Path path, long start, long length) throws IOException {
    file = new RandomAccessFile(path.toFile(), "r");
    last = start + length;
    base = start;
    file.seek(start);
    fill();
    if (start > 0) {
      next();
    } else if (filled >= 3 && Arrays.equals(buffer, 0, 3, BYTE_ORDER_MARK, 0, 3)) {
      at = 3;
    }
  }

  /** Where the next line begins. */
  long position() {
    return base + at;
  }

  @Override
  public Text next() throws IOException {
    if (position() > last) {
      return null;
    }
    int end = Bytes.lineEnd(buffer, at, filled);
    // The byte after a line's end must be there too, since it may be the rest of a CR LF.
    while (end + 1 >= filled && !isSpent) {
      int searched = end - at;
      fill();
      end = Bytes.lineEnd(buffer, searched, filled);
    }
    if (at == filled) {
      return null;
    }
    line.set(buffer, at, end - at);
    boolean isPair = end + 1 < filled && buffer[end] == '\r' && buffer[end + 1] == '\n';
    at = Math.min(filled, end + (isPair ? 2 : 1));
    return line;
  }

  private void fill() throws IOException {
    if (at > 0) {
      System.arraycopy(buffer, at, buffer, 0, filled - at);
      base += at;
      filled -= at;
      at = 0;
    } else if (filled == buffer.length) {
      if (filled >= LONGEST_LINE) {
        throw new IOException("a line is longer than 1 GiB");
      }
      buffer = Arrays.copyOf(buffer, filled * 2);
    }
    int count = file.read(buffer, filled, Math.min(BUFFER_BYTES, buffer.length - filled));
    isSpent = count < 0;
    filled += Math.max(count, 0);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
