package dev.ferry.hive;

import dev.ferry.runtime.plan.AddedFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * The one session of a host that runs in a line's own loader. Once it has started, every thread
 * sees it, and the class loader of its HiveConf is the context loader of every function.
 */
public final class HostedSession {
  private static final Map<String, String> FILE_SETTINGS = new HashMap<>();

  private static volatile SessionState state;

  private HostedSession() {}

  public static SessionState start(HiveConf conf, String user) {
    // Otherwise Hive draws one from SecureRandom, and prints it.
    conf.set("hive.session.id", "ferry");
    conf.set("mapreduce.job.user.name", user);
    state = Session.newState(conf, user);
    beginQuery();
    return state;
  }

  /** Tells functions of a new query: its id, its database and its current timestamp. */
  public static void beginQuery() {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    state.getConf().set("hive.query.id", state.getUserName() + "_" + now.toEpochMilli());
    state.getConf().set("hive.current.database", state.getCurrentDatabase());
    Session.setQueryTime(state, now);
  }

  /** Tells functions of the session's files, in place of those of the last call. */
  public static void listFiles(List<AddedFile> files) {
    FILE_SETTINGS.keySet().forEach(state.getConf()::unset);
    FILE_SETTINGS.clear();
    files.forEach(file -> Session.addToCache(file, FILE_SETTINGS));
    FILE_SETTINGS.forEach(state.getConf()::set);
  }

  /** Null unless a host has started one. */
  static SessionState state() {
    return state;
  }
}
