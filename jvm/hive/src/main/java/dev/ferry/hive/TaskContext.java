package dev.ferry.hive;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;

/** A task's MapredContext, with the ids and the counters that Hadoop gives a task. */
final class TaskContext extends MapredContext {
  private static final int REMEMBERED_JOBS = 1024;

  /** How many tasks each query has begun, for each class and side. The oldest come first. */
  private static final Map<List<Object>, Integer> BEGUN = new LinkedHashMap<>();

  // MapredContext.init would leave it in a thread local, and want Tez if the settings say so.
  private TaskContext(boolean isMap, JobConf conf) {
    super(isMap, conf);
    setReporter(new TaskReporter());
  }

  static MapredContext create(Session session, boolean isMap) {
    int number = nextNumber(List.of(session.queryId(), session.className(), isMap));
    TaskAttemptID attempt =
        new TaskAttemptID(session.queryId(), 1, isMap ? TaskType.MAP : TaskType.REDUCE, number, 0);
    SessionState hosted = HostedSession.state();
    JobConf conf = new JobConf(hosted != null ? hosted.getConf() : Session.defaults());
    conf.set("mapreduce.job.id", attempt.getJobID().toString());
    conf.set("mapreduce.task.id", attempt.getTaskID().toString());
    conf.set("mapreduce.task.attempt.id", attempt.toString());
    conf.setInt("mapreduce.task.partition", number);
    conf.setBoolean("mapreduce.task.ismap", isMap);
    if (hosted == null) {
      session.applyTo(conf);
    }
    return new TaskContext(isMap, conf);
  }

  private static synchronized int nextNumber(List<Object> job) {
    int number = Objects.requireNonNullElse(BEGUN.remove(job), 0);
    BEGUN.put(job, number + 1);
    if (BEGUN.size() > REMEMBERED_JOBS) {
      BEGUN.remove(BEGUN.keySet().iterator().next());
    }
    return number;
  }

  /** Reporter.NULL has no counters, and functions count without looking. */
  private static final class TaskReporter implements Reporter {
    private Counters counters;

    @Override
    public synchronized Counters.Counter getCounter(String group, String name) {
      if (counters == null) {
        counters = Task.startingUp(Counters::new);
      }
      return counters.findCounter(group, name);
    }

    @Override
    public Counters.Counter getCounter(Enum<?> name) {
      return getCounter(name.getDeclaringClass().getName(), name.name());
    }

    @Override
    public void incrCounter(Enum<?> name, long amount) {
      getCounter(name).increment(amount);
    }

    @Override
    public void incrCounter(String group, String name, long amount) {
      getCounter(group, name).increment(amount);
    }

    @Override
    public InputSplit getInputSplit() {
      throw new UnsupportedOperationException("a task in ferry has no input split");
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void setStatus(String status) {}

    @Override
    public void progress() {}
  }
}
