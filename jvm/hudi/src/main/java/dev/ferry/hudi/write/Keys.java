package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.runtime.error.Failure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.exception.HoodieKeyException;
import org.apache.hudi.keygen.BaseKeyGenerator;
import org.apache.hudi.keygen.KeyGenUtils;

/** The key and the partition of a record, by the table's key generator. For one thread. */
public final class Keys {
  private static final int LONGEST_NAME = 255;

  private final BaseKeyGenerator generator;
  private final List<String> columns;

  public Keys(Settings settings) throws IOException {
    columns = settings.columns(Setting.KEY);
    TypedProperties properties = new TypedProperties();
    properties.putAll(settings.tuning());
    properties.putAll(properties(settings));
    generator = (BaseKeyGenerator) KeyGenUtils.createKeyGeneratorByClassName(properties);
  }

  static Map<String, String> properties(Settings settings) {
    String avros = settings.get(Setting.KEY_GENERATOR).replace("KeyGenerator", "AvroKeyGenerator");
    return Map.of(
        Setting.KEY_GENERATOR.key(),
        "org.apache.hudi.keygen." + avros,
        "hoodie.datasource.write.recordkey.field",
        settings.get(Setting.KEY),
        Setting.PARTITION.key(),
        settings.get(Setting.PARTITION),
        Setting.HIVE_STYLE.key(),
        settings.get(Setting.HIVE_STYLE),
        Setting.URL_ENCODE.key(),
        settings.get(Setting.URL_ENCODE),
        Setting.VERSION.key(),
        settings.get(Setting.VERSION));
  }

  /** Empty if the table has no key. */
  public String key(GenericRecord record) {
    try {
      return columns.isEmpty() ? "" : generator.getRecordKey(record);
    } catch (HoodieKeyException e) {
      throw Failure.badValue(
          "column %s: the key is NULL or empty%s"
              .formatted(columns.get(0), columns.size() > 1 ? " in all its parts" : ""));
    }
  }

  public String partition(GenericRecord record) {
    return generator.getPartitionPath(record);
  }

  /** Refuses a path that would leave the table, or that two spellings would share. */
  public static void checkPartition(String path) {
    for (String folder : path.isEmpty() ? new String[0] : path.split("/", -1)) {
      boolean isTooLong = folder.getBytes(StandardCharsets.UTF_8).length > LONGEST_NAME;
      boolean looksLikeUri = path.matches("(?s)[^/]*:.*");
      if (isTooLong || looksLikeUri || folder.matches("(?s)|\\.\\.?|\\.hoodie.*|.*\\p{Cntrl}.*")) {
        throw Failure.badValue(
            "the partition '%.300s' cannot be a folder%s"
                .formatted(
                    path.replaceAll("\\p{Cntrl}", "?"),
                    isTooLong
                        ? ": it is too long"
                        : ". A table that is made with %s=true and %s=true can hold it"
                            .formatted(Setting.HIVE_STYLE.key(), Setting.URL_ENCODE.key())));
      }
    }
  }
}
