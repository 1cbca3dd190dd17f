package dev.ferry.hive;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * The one session of a host that runs in a line's own loader. Once it has started, every thread
 * sees it, and the class loader of its HiveConf is the context loader of every function.
 */
public final class HostedSession {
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

  /** Gives the session a new query id, and a new current timestamp. */
  public static void beginQuery() {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    state.getConf().set("hive.query.id", state.getUserName() + "_" + now.toEpochMilli());
    Session.setQueryTime(state, now);
  }

  /** Null unless a host has started one. */
  static SessionState state() {
    return state;
  }

  /** The type checker makes a Hive only for its settings, and that would list a metastore. */
  public static void skipMetastore(Hive unused) {}
}
