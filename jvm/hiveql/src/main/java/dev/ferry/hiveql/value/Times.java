package dev.ferry.hiveql.value;

import dev.ferry.hiveql.syntax.Line;
import java.time.ZoneId;
import java.util.List;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.common.type.TimestampTZ;
import org.apache.hadoop.hive.serde2.io.HiveIntervalDayTimeWritable;
import org.apache.hadoop.hive.serde2.io.TimestampLocalTZWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.typeinfo.TimestampLocalTZTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;

/** Writables as seconds and nanoseconds. Each has a class here, since not every line has them. */
@SuppressWarnings("deprecation") // TimestampWritable is Hive 2's.
abstract class Times {
  static Times of(TypeInfo type) {
    return switch (Carriers.kindOf(type)) {
      case "INTERVAL_DAY_TIME" -> new Spans();
      case "TIMESTAMPLOCALTZ" -> new Instants(type);
      default -> Line.CURRENT == Line.V2_3 ? new SqlTimestamps() : new Timestamps();
    };
  }

  abstract Object pack(Object writable);

  abstract Object make(long seconds, int nanos);

  final Object unpack(Object carrier) {
    List<?> parts = (List<?>) carrier;
    return make(((LongWritable) parts.get(0)).get(), ((IntWritable) parts.get(1)).get());
  }

  private static Object carrier(long seconds, int nanos) {
    return List.of(new LongWritable(seconds), new IntWritable(nanos));
  }

  private static final class Spans extends Times {
    @Override
    Object pack(Object writable) {
      HiveIntervalDayTime span = ((HiveIntervalDayTimeWritable) writable).getHiveIntervalDayTime();
      return carrier(span.getTotalSeconds(), span.getNanos());
    }

    @Override
    Object make(long seconds, int nanos) {
      return new HiveIntervalDayTimeWritable(new HiveIntervalDayTime(seconds, nanos));
    }
  }

  private static final class Instants extends Times {
    private final ZoneId zone;

    Instants(TypeInfo type) {
      zone = ((TimestampLocalTZTypeInfo) type).timeZone();
    }

    @Override
    Object pack(Object writable) {
      TimestampLocalTZWritable time = (TimestampLocalTZWritable) writable;
      return carrier(time.getSeconds(), time.getNanos());
    }

    @Override
    Object make(long seconds, int nanos) {
      return new TimestampLocalTZWritable(new TimestampTZ(seconds, nanos, zone));
    }
  }

  private static final class Timestamps extends Times {
    @Override
    Object pack(Object writable) {
      TimestampWritableV2 time = (TimestampWritableV2) writable;
      return carrier(time.getSeconds(), time.getNanos());
    }

    @Override
    Object make(long seconds, int nanos) {
      return new TimestampWritableV2(Timestamp.ofEpochSecond(seconds, nanos));
    }
  }

  private static final class SqlTimestamps extends Times {
    @Override
    Object pack(Object writable) {
      TimestampWritable time = (TimestampWritable) writable;
      return carrier(time.getSeconds(), time.getNanos());
    }

    @Override
    Object make(long seconds, int nanos) {
      java.sql.Timestamp time = new java.sql.Timestamp(seconds * 1000);
      time.setNanos(nanos);
      return new TimestampWritable(time);
    }
  }
}
