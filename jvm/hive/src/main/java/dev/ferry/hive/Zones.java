package dev.ferry.hive;

import dev.ferry.runtime.adapter.SessionZone;
import dev.ferry.runtime.plan.Query;
import java.lang.reflect.Field;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import org.apache.hadoop.hive.serde2.io.DateWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritable;
import org.apache.hive.common.util.DateUtils;
import org.joda.time.DateTimeZone;

/** Keeps what Hive and Joda-Time remember of the default time zone in step with the session's. */
public final class Zones {
  private static final long FIRST_SECOND = -62_135_596_800L;
  private static final long LAST_SECOND = 253_402_300_799L;
  private static volatile DateTimeZone chosenForJoda;
  private static volatile DateTimeZone lastForJoda;

  private Zones() {}

  /** Null for UTC, which leaves the JVM's default as it is. */
  static TimeZone of(Query query) {
    if (query.timeZone().equals("UTC")) {
      return null;
    }
    TimeZone entered = SessionZone.of(query, "Hive");
    return entered != null ? entered : TimeZone.getTimeZone(query.zone());
  }

  /** The zone in which a TIMESTAMPTZ is read. */
  static ZoneId ofSession() {
    TimeZone zone = SessionZone.entered();
    return zone == null ? ZoneOffset.UTC : zone.toZoneId();
  }

  /** Drops the formats and calendars that Hive has made for this thread in its last zone. */
  static void clearThread() {
    for (Class<?> owner : List.of(DateWritable.class, TimestampWritable.class, DateUtils.class)) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getType() == ThreadLocal.class && field.trySetAccessible()) {
          ((ThreadLocal<?>) PlanCopy.get(field, null)).remove();
        }
      }
    }
  }

  /** DateTimeZone.getDefault, which would keep its first answer. */
  public static DateTimeZone jodaDefault() {
    DateTimeZone found = chosenForJoda;
    if (found == null) {
      TimeZone zone = TimeZone.getDefault();
      found = lastForJoda;
      if (found == null || !found.getID().equals(zone.getID())) {
        found = DateTimeZone.forTimeZone(zone);
        lastForJoda = found;
      }
    }
    return found;
  }

  public static void setJodaDefault(DateTimeZone zone) {
    chosenForJoda = zone;
  }

  /** Whether a reading of the years 1 to 9999 is the same in both zones, as they never change. */
  public static boolean isUnmoved(long seconds, ZoneId from, ZoneId to) {
    return seconds >= FIRST_SECOND
        && seconds <= LAST_SECOND
        && from != null
        && to != null
        && from.normalized() instanceof ZoneOffset offset
        && offset.equals(to.normalized());
  }
}
