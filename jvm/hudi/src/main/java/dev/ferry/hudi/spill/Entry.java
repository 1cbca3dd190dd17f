package dev.ferry.hudi.spill;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * A view of one version of a key. After a header come the partition's number and the key, which
 * sort together, then the ordering values, and last the row in Avro's encoding.
 */
public final class Entry {
  /** A row that takes its key away. */
  public static final int DELETES = 1;

  /** A delete that holds whatever the ordering values of the versions before it. */
  public static final int BY_ARRIVAL = 2;

  public static final int HAS_NULL_ORDER = 4;

  /** For {@link #group}: the version is not from the table. */
  public static final int INCOMING = -1;

  private static final int KEY_LENGTH = 4;
  private static final int ORDER_LENGTH = 8;
  private static final int GROUP = 12;
  private static final int FLAGS = 16;
  static final int PARTITION = 17;
  static final int KEY = 21;

  private static final XXHash64 HASH = XXHashFactory.safeInstance().hash64();

  public byte[] array;
  public int start;

  /** Begins an entry, whose ordering values are to follow. Returns where it starts. */
  public static int begin(Bytes to, int group, int partition, byte[] key) {
    int start = to.extend(KEY);
    Bytes.setInt(to.array, start + KEY_LENGTH, key.length);
    Bytes.setInt(to.array, start + GROUP, group);
    Bytes.setInt(to.array, start + PARTITION, partition);
    to.write(key, 0, key.length);
    return start;
  }

  /** After the ordering values. */
  public static void beginRow(Bytes to, int start, int flags) {
    Bytes.setInt(to.array, start + ORDER_LENGTH, to.length - keyEnd(to.array, start));
    to.array[start + FLAGS] = (byte) flags;
  }

  public static void end(Bytes to, int start) {
    Bytes.setInt(to.array, start, to.length - start);
  }

  static int keyEnd(byte[] array, int start) {
    return start + KEY + Bytes.intAt(array, start + KEY_LENGTH);
  }

  public static long hash(byte[] key) {
    return HASH.hash(key, 0, key.length, 0);
  }

  public long keyHash() {
    return HASH.hash(array, start + KEY, keyEnd(array, start) - start - KEY, 0);
  }

  public int length() {
    return Bytes.intAt(array, start);
  }

  /** The number of the file group that holds it. */
  public int group() {
    return Bytes.intAt(array, start + GROUP);
  }

  public int partition() {
    return Bytes.intAt(array, start + PARTITION);
  }

  public boolean has(int flag) {
    return (array[start + FLAGS] & flag) != 0;
  }

  public void mark(int flag) {
    array[start + FLAGS] |= (byte) flag;
  }

  public String key() {
    return new String(
        array, start + KEY, keyEnd(array, start) - start - KEY, StandardCharsets.UTF_8);
  }

  public byte[] keyBytes() {
    return Arrays.copyOfRange(array, start + KEY, keyEnd(array, start));
  }

  public int compareKey(byte[] other) {
    return Arrays.compareUnsigned(array, start + KEY, keyEnd(array, start), other, 0, other.length);
  }

  public int compareOrder(Entry other) {
    return Arrays.compareUnsigned(
        array,
        keyEnd(array, start),
        rowStart(),
        other.array,
        keyEnd(other.array, other.start),
        other.rowStart());
  }

  public int rowStart() {
    return keyEnd(array, start) + Bytes.intAt(array, start + ORDER_LENGTH);
  }

  public int rowLength() {
    return start + length() - rowStart();
  }

  /** Makes this view a copy of {@code other}, in an array of its own. */
  public void copy(Entry other) {
    int length = other.length();
    if (array == null || array.length < length) {
      array = new byte[length];
    }
    start = 0;
    System.arraycopy(other.array, other.start, array, 0, length);
  }
}
