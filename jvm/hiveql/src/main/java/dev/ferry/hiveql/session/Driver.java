package dev.ferry.hiveql.session;

import dev.ferry.api.Stateful;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The function through which {@code ferry hive} talks to its session. The session has a thread of
 * its own, so that it can wait in the middle of a statement while C runs a query: each call hands
 * it one message, and returns its next.
 */
@Stateful
public final class Driver {
  private static final List<String> BUSY = List.of("busy");
  private static final long ANSWER_MILLIS = 100;

  /** Hive's parser and type checker recurse once for each operator in a chain. */
  private static final long STACK_BYTES = 256L << 20;

  private final BlockingQueue<List<String>> toSession = new ArrayBlockingQueue<>(1);
  private final BlockingQueue<List<String>> toCommand = new ArrayBlockingQueue<>(1);
  private Thread thread;

  public List<String> evaluate(List<String> message) throws InterruptedException {
    if (thread == null) {
      thread = new Thread(null, this::serve, "hive-driver", STACK_BYTES);
      thread.setDaemon(true);
      thread.start();
    }
    if (!message.equals(BUSY)) {
      toSession.put(message);
    }
    List<String> answer = toCommand.poll(ANSWER_MILLIS, TimeUnit.MILLISECONDS);
    if (answer == null && !thread.isAlive() && toCommand.isEmpty()) {
      throw new IllegalStateException("the session's thread has ended");
    }
    return answer == null ? BUSY : answer;
  }

  private List<String> exchange(List<String> message) {
    toCommand.add(message);
    return receive();
  }

  private List<String> receive() {
    while (true) {
      try {
        return toSession.take();
      } catch (InterruptedException e) {
        // A user's function may interrupt the thread that types it, which is no reason to stop.
      }
    }
  }

  private void serve() {
    Session session = null;
    for (List<String> order = receive(); ; ) {
      Outcome outcome = Outcome.DONE;
      try {
        if (order.get(0).equals("start")) {
          session = new Session(new Command(this::exchange), Launch.read(order));
          session.begin();
        } else if (order.get(0).equals("statement")) {
          outcome = session.run(order.get(1));
        } else if (order.get(0).equals("export")) {
          outcome = new Outcome("done", session.export(order.subList(1, order.size())));
        } else if (session != null) {
          session.close();
        }
      } catch (Throwable e) {
        outcome = Outcome.of(e);
      }
      order = exchange(outcome.message());
    }
  }
}
