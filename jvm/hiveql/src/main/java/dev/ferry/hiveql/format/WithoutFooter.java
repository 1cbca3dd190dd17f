package dev.ferry.hiveql.format;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;

/** All of a file's records but its last few. */
final class WithoutFooter implements Records {
  private final Records all;
  private final int count;
  private final Configuration job;
  private final Queue<Writable> held = new ArrayDeque<>();

  WithoutFooter(Records all, int count, Configuration job) {
    this.all = all;
    this.count = count;
    this.job = job;
  }

  @Override
  public Writable next() throws IOException {
    while (held.size() <= count) {
      Writable record = all.next();
      if (record == null) {
        return null;
      }
      held.add(record instanceof Text text ? new Text(text) : WritableUtils.clone(record, job));
    }
    return held.remove();
  }

  @Override
  public void close() throws IOException {
    all.close();
  }
}
