package dev.ferry.hive;

import dev.ferry.runtime.code.Reflection;
import dev.ferry.runtime.plan.AddedFile;
import dev.ferry.runtime.plan.Query;
import dev.ferry.runtime.plan.Settings;
import java.io.File;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.BinaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.security.HiveAuthenticationProvider;
import org.apache.hadoop.hive.ql.session.SessionState;

/** A call's session as Hive's classes see it. Its SessionState is made when first asked for. */
final class Session {
  private static volatile HiveConf defaults;

  private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final String className;
  private final Query query;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final TimeZone zone;
  private volatile SessionState state;

  Session(String className, Settings own, Query query) {
    this.className = className;
    this.query = query;
    zone = Zones.of(query);
    for (List<AddedFile> files : List.of(query.files(), own.files())) {
      files.forEach(file -> addToCache(file, settings));
    }
    settings.putAll(query.settings());
    settings.putAll(own.spelled());
  }

  /** Lists a file where DistributedCache and Hive's own settings have it. */
  static void addToCache(AddedFile file, Map<String, String> settings) {
    File seen = new File(file.name()).getAbsoluteFile();
    String kind = file.archive() ? "archives" : "files";
    BinaryOperator<String> joined = (earlier, later) -> earlier + "," + later;
    settings.merge("mapreduce.job.cache.local." + kind, seen.getPath(), joined);
    settings.merge("mapreduce.job.cache." + kind, seen.toURI().toString(), joined);
    settings.merge("hive.added." + kind + ".path", seen.getPath(), joined);
  }

  String className() {
    return className;
  }

  /** Null for the JVM's default. */
  TimeZone zone() {
    return zone;
  }

  /** Digits that all the calls of one query share. */
  String queryId() {
    return Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, query.began()));
  }

  /** Whether the function's properties, or else the session, set a switch of Hive's so. */
  boolean sets(String key, boolean value) {
    return Boolean.toString(value)
        .equalsIgnoreCase(Settings.inLowerCase(List.of(settings)).get(key));
  }

  // Two threads may both read the files; a lock could deadlock with Hive's class initialisers.
  static HiveConf defaults() {
    if (defaults == null) {
      defaults = new HiveConf();
    }
    return defaults;
  }

  void applyTo(Configuration conf) {
    // Otherwise Hive draws one from SecureRandom, and prints it.
    conf.set("hive.session.id", "ferry");
    conf.set("hive.query.id", query.user() + "_" + queryId());
    conf.set("hive.current.database", "default");
    conf.set("mapreduce.job.user.name", query.user());
    if (zone != null) {
      conf.set("hive.local.time.zone", query.zone().getId());
    }
    settings.forEach(
        (key, value) -> {
          if (key.contains(".")) {
            conf.set(key, value);
          }
        });
    conf.setClassLoader(loader);
  }

  SessionState state() {
    if (state == null) {
      state = Task.startingUp(this::newState);
    }
    return state;
  }

  private SessionState newState() {
    HiveConf conf = new HiveConf(defaults());
    applyTo(conf);
    SessionState made = newState(conf, query.user());
    setQueryTime(made, query.began());
    return made;
  }

  /** It keeps the class loader that {@code conf} has. */
  static SessionState newState(HiveConf conf, String user) {
    // Hive would make a folder for downloads, of which there are none.
    conf.set("hive.downloaded.resources.dir", System.getProperty("java.io.tmpdir"));
    ClassLoader loader = conf.getClassLoader();
    SessionState made = new State(conf, user);
    conf.setClassLoader(loader);
    return made;
  }

  // Its own setter reads the clock. Hive 2 keeps a java.sql.Timestamp, and later lines an Instant.
  static void setQueryTime(SessionState state, Instant time) {
    Object began = Calendars.isOld() ? java.sql.Timestamp.from(time) : time;
    try {
      MethodHandles.privateLookupIn(SessionState.class, MethodHandles.lookup())
          .findSetter(SessionState.class, "queryCurrentTimestamp", began.getClass())
          .invoke(state, began);
    } catch (Throwable e) {
      throw Reflection.rethrown(e);
    }
  }

  /** Hive's own authenticator would set up authorization too, which needs a metastore. */
  private static final class State extends SessionState {
    State(HiveConf conf, String user) {
      super(conf, user);
    }

    @Override
    public Set<String> list_resource(ResourceType type, List<String> wanted) {
      String key = "hive.added." + type.name().toLowerCase(Locale.ROOT) + "s.path";
      Set<String> added = new LinkedHashSet<>(getConf().getStringCollection(key));
      added.removeIf(path -> wanted != null && !wanted.contains(path));
      return added;
    }

    @Override
    public HiveAuthenticationProvider getAuthenticator() {
      // A proxy, since the interface differs by line.
      return (HiveAuthenticationProvider)
          Proxy.newProxyInstance(
              State.class.getClassLoader(),
              new Class<?>[] {HiveAuthenticationProvider.class},
              (proxy, method, arguments) ->
                  switch (method.getName()) {
                    case "getUserName" -> getUserName();
                    case "getGroupNames" -> List.of();
                    case "getConf" -> getConf();
                    default -> null;
                  });
    }
  }
}
