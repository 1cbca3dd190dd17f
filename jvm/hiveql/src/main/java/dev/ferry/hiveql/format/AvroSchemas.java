package dev.ferry.hiveql.format;

import java.io.IOException;
import java.util.Properties;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.avro.AvroSerdeUtils;
import org.apache.hadoop.mapred.JobConf;

/** Hive's AvroSerDe answers a bad schema with columns that spell an apology. This refuses it. */
final class AvroSchemas {
  private AvroSchemas() {}

  static void check(JobConf job, Properties properties) throws SerDeException {
    if (properties.containsKey("avro.schema.literal")
        || properties.containsKey("avro.schema.url")
        || properties.getProperty("columns").isEmpty()) {
      try {
        AvroSerdeUtils.determineSchemaOrThrowException(job, properties);
      } catch (IOException | RuntimeException e) {
        throw new SerDeException(e.getMessage(), e);
      }
    }
  }
}
