package dev.ferry.hive;

import dev.ferry.runtime.adapter.SessionZone;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.frame.Frame;
import dev.ferry.runtime.kernel.Arguments;
import dev.ferry.runtime.plan.UserCode;
import java.lang.ref.WeakReference;
import java.util.Objects;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * One of Hive's map or reduce tasks, or its compiler. Every object that runs rows belongs to a task
 * of its own, and finds that task's context and session on its thread.
 */
public final class Task {
  private static final ThreadLocal<ThreadState> THREADS = ThreadLocal.withInitial(ThreadState::new);

  enum Side {
    COMPILER,
    MAP,
    REDUCE
  }

  private static final class ThreadState {
    /** Weak, since the thread outlives the function. */
    WeakReference<Task> task = new WeakReference<>(null);

    TimeZone zone;
    int startUps;
    boolean armed;
    ClassLoader loader;
  }

  private final WeakReference<Task> self = new WeakReference<>(this);
  private final Session session;
  private final Side side;
  private MapredContext context;

  Task(Session session, Side side) {
    this.session = session;
    this.side = side;
  }

  /** Makes this the thread's task. */
  public void enter() {
    ThreadState thread = THREADS.get();
    thread.task = self;
    thread.startUps = 0;
    SessionState hosted = HostedSession.state();
    if (hosted != null) {
      Thread.currentThread().setContextClassLoader(hosted.getConf().getClassLoader());
    }
    SessionZone.enter(session.zone());
    if (!Objects.equals(thread.zone, session.zone())) {
      thread.zone = session.zone();
      Zones.clearThread();
    }
  }

  /** Emits {@link #enter} at each entry to a kernel, for the task that {@code task} gives. */
  static void enterBeforeRows(Arguments arguments, Expr task) {
    arguments.once(
        Expr.class,
        all -> {
          all.stages().input().add(code -> code.run(task.call("enter")));
          return task;
        });
  }

  /** Calls {@code configure}, unless the function leaves it as {@code base} has it. */
  void configure(Object function, Class<?> base, Consumer<MapredContext> configure)
      throws Throwable {
    if (HiveCall.overrides(function.getClass(), base, "configure", MapredContext.class)) {
      MapredContext given = context();
      UserCode.run(
          () -> {
            configure.accept(given);
            return null;
          });
    }
  }

  private MapredContext context() {
    if (context == null && side != Side.COMPILER) {
      context = startingUp(() -> TaskContext.create(session, side == Side.MAP));
    }
    return context;
  }

  /** Until {@link #endStartUp}, there is no task, no timeout and no author's loader to keep. */
  public static void beginStartUp() {
    ThreadState thread = THREADS.get();
    if (thread.startUps++ == 0) {
      thread.armed = Frame.isEntered() && Frame.current().arm(false);
      thread.loader = Thread.currentThread().getContextClassLoader();
      Thread.currentThread().setContextClassLoader(Task.class.getClassLoader());
    }
  }

  public static void endStartUp() {
    ThreadState thread = THREADS.get();
    if (--thread.startUps == 0) {
      Thread.currentThread().setContextClassLoader(thread.loader);
      thread.loader = null;
      if (thread.armed) {
        Frame.current().arm(true);
      }
    }
  }

  static <T> T startingUp(Supplier<T> step) {
    beginStartUp();
    try {
      return step.get();
    } finally {
      endStartUp();
    }
  }

  private static Task current() {
    ThreadState thread = THREADS.get();
    return thread.startUps == 0 ? thread.task.get() : null;
  }

  public static SessionState currentState() {
    SessionState hosted = HostedSession.state();
    Task task = hosted == null ? current() : null;
    return task == null ? hosted : task.session.state();
  }

  public static HiveConf currentConf() {
    SessionState state = currentState();
    return state == null ? startingUp(Session::defaults) : state.getConf();
  }

  public static MapredContext currentContext() {
    Task task = current();
    return task == null ? null : task.context();
  }

  /** Hadoop would start a shell to find out. */
  public static boolean hasSetsid() {
    return false;
  }
}
