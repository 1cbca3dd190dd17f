package dev.ferry.hiveql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.serde2.ByteStream;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.lazy.LazyUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.io.Text;

/** Builds rows as Hive's command prints them, one after another. */
public final class Lines {
  private final ByteStream.Output bytes = new ByteStream.Output();
  private final Text line = new Text();
  private final String nullText;
  private boolean isBegun;

  public Lines(String nullText) {
    this.nullText = nullText;
  }

  public void add(Object value, ObjectInspector inspector) throws IOException {
    if (isBegun) {
      bytes.write('\t');
    }
    isBegun = true;
    if (!(inspector instanceof PrimitiveObjectInspector leaf)
        || leaf.getPrimitiveCategory() == PrimitiveCategory.BINARY) {
      bytes.write(SerDeUtils.getJSONString(value, inspector, nullText).getBytes(UTF_8));
    } else if (isNull(value, leaf)) {
      bytes.write(nullText.getBytes(UTF_8));
    } else if (leaf instanceof ConstantObjectInspector
        && leaf.getTypeInfo() instanceof CharTypeInfo type) {
      // Hive folds a constant, and so pads it to its type, whatever the function gave.
      String text = ((HiveChar) leaf.getPrimitiveJavaObject(value)).getValue();
      bytes.write(new HiveChar(text, type.getLength()).getPaddedValue().getBytes(UTF_8));
    } else {
      LazyUtils.writePrimitiveUTF8(bytes, value, leaf, false, (byte) 0, null);
    }
  }

  // A decimal's inspector makes NULL of a value with too many digits.
  private static boolean isNull(Object value, PrimitiveObjectInspector leaf) {
    return value == null
        || leaf.getPrimitiveCategory() == PrimitiveCategory.VOID
        || (leaf.getPrimitiveCategory() == PrimitiveCategory.DECIMAL
            && leaf.getPrimitiveWritableObject(value) == null);
  }

  /** Ends the row. As in Hive's command, bytes that are not UTF-8 become U+FFFD. */
  public Text take() {
    byte[] data = bytes.getData();
    int bits = 0;
    for (int i = 0; i < bytes.getLength(); i++) {
      bits |= data[i];
    }
    if (bits < 0) {
      line.set(new String(data, 0, bytes.getLength(), UTF_8).getBytes(UTF_8));
    } else {
      line.set(data, 0, bytes.getLength());
    }
    bytes.reset();
    isBegun = false;
    return line;
  }
}
