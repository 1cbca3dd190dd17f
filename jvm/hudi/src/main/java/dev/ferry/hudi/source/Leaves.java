package dev.ferry.hudi.source;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.util.Utf8;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Reads one Parquet column as the Avro type that the table gives it. */
final class Leaves {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final long MICROS_A_DAY = 86_400_000_000L;

  private Leaves() {}

  /** Null if not every value of the column is one of {@code wanted}. */
  static PrimitiveConverter converter(PrimitiveType stored, Schema wanted, Consumer<Object> out) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    LogicalType logical = wanted.getLogicalType();
    if (logical instanceof LogicalTypes.Decimal decimal) {
      return meaning instanceof DecimalLogicalTypeAnnotation its
              && its.getScale() == decimal.getScale()
              && its.getPrecision() <= decimal.getPrecision()
          ? decimals(its.getScale(), wanted, out)
          : null;
    }
    if (logical instanceof LogicalTypes.Date) {
      return meaning instanceof DateLogicalTypeAnnotation
          ? integers(days -> (int) days, out)
          : null;
    }
    if (logical != null) {
      return logical.getName().contains("timestamp") ? times(stored, logical.getName(), out) : null;
    }
    boolean isBytes =
        (physical == BINARY || physical == FIXED_LEN_BYTE_ARRAY)
            && !(meaning instanceof DecimalLogicalTypeAnnotation);
    boolean isInteger =
        meaning == null
            || (meaning instanceof IntLogicalTypeAnnotation integer
                && (integer.isSigned() || integer.getBitWidth() < Integer.SIZE));
    return switch (wanted.getType()) {
      case BOOLEAN -> physical == BOOLEAN ? asStored(out) : null;
      case INT -> physical == INT32 && isInteger ? integers(value -> (int) value, out) : null;
      case LONG ->
          (physical == INT32 || physical == INT64) && isInteger
              ? integers(value -> value, out)
              : null;
      case FLOAT -> physical == FLOAT ? asStored(out) : null;
      case DOUBLE ->
          physical == FLOAT || physical == DOUBLE
              ? asStored(value -> out.accept(((Number) value).doubleValue()))
              : null;
      case STRING -> isBytes && physical == BINARY ? bytes(Utf8::new, out) : null;
      case BYTES -> isBytes ? bytes(ByteBuffer::wrap, out) : null;
      case FIXED ->
          isBytes && stored.getTypeLength() == wanted.getFixedSize()
              ? bytes(value -> new GenericData.Fixed(wanted, value), out)
              : null;
      default -> null;
    };
  }

  /** A decimal as Avro holds it. */
  static Object decimal(BigDecimal value, Schema wanted) {
    Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
    return wanted.getType() == Schema.Type.FIXED
        ? conversion.toFixed(value, wanted, wanted.getLogicalType())
        : conversion.toBytes(value, wanted, wanted.getLogicalType());
  }

  private static PrimitiveConverter decimals(int scale, Schema wanted, Consumer<Object> out) {
    return asStored(
        unscaled ->
            out.accept(
                decimal(
                    unscaled instanceof Binary bytes
                        ? new BigDecimal(new BigInteger(bytes.getBytes()), scale)
                        : BigDecimal.valueOf(((Number) unscaled).longValue(), scale),
                    wanted)));
  }

  private static PrimitiveConverter times(PrimitiveType stored, String name, Consumer<Object> out) {
    boolean inMicros = name.endsWith("-micros");
    if (stored.getPrimitiveTypeName() == INT96) {
      return inMicros ? bytes(Leaves::microsOfInt96, out) : null;
    }
    if (!(stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time)
        || time.getUnit() == TimeUnit.NANOS) {
      return null;
    }
    if (time.getUnit() == TimeUnit.MILLIS && inMicros) {
      return integers(millis -> Math.multiplyExact(millis, 1000L), out);
    }
    return name.endsWith(time.getUnit() == TimeUnit.MILLIS ? "-millis" : "-micros")
        ? integers(value -> value, out)
        : null;
  }

  private static long microsOfInt96(byte[] value) {
    ByteBuffer parts = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
    long nanosOfDay = parts.getLong();
    return (parts.getInt() - JULIAN_DAY_OF_1970) * MICROS_A_DAY + nanosOfDay / 1000;
  }

  private static PrimitiveConverter integers(LongFunction<Object> convert, Consumer<Object> out) {
    return new PrimitiveConverter() {
      @Override
      public void addInt(int value) {
        out.accept(convert.apply(value));
      }

      @Override
      public void addLong(long value) {
        out.accept(convert.apply(value));
      }
    };
  }

  private static PrimitiveConverter bytes(Function<byte[], Object> convert, Consumer<Object> out) {
    return asStored(value -> out.accept(convert.apply(((Binary) value).getBytes())));
  }

  private static PrimitiveConverter asStored(Consumer<Object> out) {
    return new PrimitiveConverter() {
      @Override
      public void addBoolean(boolean value) {
        out.accept(value);
      }

      @Override
      public void addInt(int value) {
        out.accept(value);
      }

      @Override
      public void addLong(long value) {
        out.accept(value);
      }

      @Override
      public void addFloat(float value) {
        out.accept(value);
      }

      @Override
      public void addDouble(double value) {
        out.accept(value);
      }

      @Override
      public void addBinary(Binary value) {
        out.accept(value);
      }
    };
  }
}
