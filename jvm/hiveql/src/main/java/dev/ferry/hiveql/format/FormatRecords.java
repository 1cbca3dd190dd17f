package dev.ferry.hiveql.format;

import java.io.IOException;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** What an InputFormat reads from one split. As in Hive, its keys are dropped. */
final class FormatRecords<K, V> implements Records {
  private final RecordReader<K, V> reader;
  private final K key;
  private final V value;

  FormatRecords(InputFormat<K, V> format, InputSplit split, JobConf job) throws IOException {
    reader = format.getRecordReader(split, job, Reporter.NULL);
    key = reader.createKey();
    value = reader.createValue();
  }

  @Override
  public Writable next() throws IOException {
    return reader.next(key, value) ? (Writable) value : null;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
