package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import java.util.Arrays;
import java.util.stream.Stream;

/** Functions of many arguments, whose results depend on the place of each. */
public final class Widths {
  private Widths() {}

  public static double weigh(double... values) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) {
      sum += (i + 1) * values[i];
    }
    return sum;
  }

  public static String list(Object... values) {
    return Arrays.toString(values).replace(",", "");
  }

  public static Stream<String> rows(Object... values) {
    return Stream.of(list(values));
  }

  @SuppressWarnings("ArrayRecordComponent")
  public record Row(Object... values) {}

  public static final class Hash implements Aggregate<Row, Long, Long> {
    @Override
    public Long start() {
      return 0L;
    }

    @Override
    public Long add(Long state, Row row) {
      return state * 31 + Arrays.hashCode(row.values);
    }

    @Override
    public Long merge(Long left, Long right) {
      return left + right;
    }

    @Override
    public Long finish(Long state) {
      return state;
    }
  }

  /** The most {@code double} parameters that a method can have. */
  public static double weigh127(
      double a0,
      double a1,
      double a2,
      double a3,
      double a4,
      double a5,
      double a6,
      double a7,
      double a8,
      double a9,
      double a10,
      double a11,
      double a12,
      double a13,
      double a14,
      double a15,
      double a16,
      double a17,
      double a18,
      double a19,
      double a20,
      double a21,
      double a22,
      double a23,
      double a24,
      double a25,
      double a26,
      double a27,
      double a28,
      double a29,
      double a30,
      double a31,
      double a32,
      double a33,
      double a34,
      double a35,
      double a36,
      double a37,
      double a38,
      double a39,
      double a40,
      double a41,
      double a42,
      double a43,
      double a44,
      double a45,
      double a46,
      double a47,
      double a48,
      double a49,
      double a50,
      double a51,
      double a52,
      double a53,
      double a54,
      double a55,
      double a56,
      double a57,
      double a58,
      double a59,
      double a60,
      double a61,
      double a62,
      double a63,
      double a64,
      double a65,
      double a66,
      double a67,
      double a68,
      double a69,
      double a70,
      double a71,
      double a72,
      double a73,
      double a74,
      double a75,
      double a76,
      double a77,
      double a78,
      double a79,
      double a80,
      double a81,
      double a82,
      double a83,
      double a84,
      double a85,
      double a86,
      double a87,
      double a88,
      double a89,
      double a90,
      double a91,
      double a92,
      double a93,
      double a94,
      double a95,
      double a96,
      double a97,
      double a98,
      double a99,
      double a100,
      double a101,
      double a102,
      double a103,
      double a104,
      double a105,
      double a106,
      double a107,
      double a108,
      double a109,
      double a110,
      double a111,
      double a112,
      double a113,
      double a114,
      double a115,
      double a116,
      double a117,
      double a118,
      double a119,
      double a120,
      double a121,
      double a122,
      double a123,
      double a124,
      double a125,
      double a126) {
    return weigh(
        a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19,
        a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37,
        a38, a39, a40, a41, a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, a53, a54, a55,
        a56, a57, a58, a59, a60, a61, a62, a63, a64, a65, a66, a67, a68, a69, a70, a71, a72, a73,
        a74, a75, a76, a77, a78, a79, a80, a81, a82, a83, a84, a85, a86, a87, a88, a89, a90, a91,
        a92, a93, a94, a95, a96, a97, a98, a99, a100, a101, a102, a103, a104, a105, a106, a107,
        a108, a109, a110, a111, a112, a113, a114, a115, a116, a117, a118, a119, a120, a121, a122,
        a123, a124, a125, a126);
  }
}
