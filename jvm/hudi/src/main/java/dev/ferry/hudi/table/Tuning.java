package dev.ferry.hudi.table;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.config.TimestampKeyGeneratorConfig;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieCompactionConfig;
import org.apache.hudi.config.HoodieLockConfig;

/** The settings that go to Hudi as they are, and hold for one run. */
final class Tuning {
  private static final String ANY = ".*";
  private static final String FLAG = "true|false";
  private static final String WHOLE = "-?\\d{1,18}";

  private static final List<Class<?>> HOLDERS =
      List.of(
          HoodieStorageConfig.class,
          HoodieCleanConfig.class,
          HoodieArchivalConfig.class,
          HoodieCompactionConfig.class,
          HoodieLockConfig.class,
          TimestampKeyGeneratorConfig.class);

  private static final List<String> OTHERS =
      List.of(
          Settings.COMBINE_INSERTS,
          Settings.METADATA_TABLE,
          "hoodie.write.concurrency.mode",
          "hoodie.write.complex.keygen.validation.enable",
          "hoodie.write.complex.keygen.new.encoding",
          "hoodie.datasource.write.keygenerator.consistent.logical.timestamp.enabled");

  private Tuning() {}

  /** Each name, with a pattern for its values. */
  static Map<String, String> forms() {
    Map<String, String> forms = new HashMap<>();
    OTHERS.forEach(name -> forms.put(name, name.endsWith("mode") ? ANY : FLAG));
    for (Class<?> holder : HOLDERS) {
      for (Field field : holder.getFields()) {
        if (field.getType() == ConfigProperty.class) {
          ConfigProperty<?> property = read(field);
          forms.put(property.key(), formOf(property));
          property.getAlternatives().forEach(name -> forms.put(name, formOf(property)));
        }
      }
    }
    forms.put("hoodie.parquet.compression.codec", "snappy|gzip|zstd|lz4_raw|uncompressed");
    return forms;
  }

  // Hudi would take any other word for false, and meet a wrong number only after the commit.
  private static String formOf(ConfigProperty<?> property) {
    String usual = property.hasDefaultValue() ? property.defaultValue().toString() : "";
    return usual.matches(FLAG) ? FLAG : usual.matches(WHOLE) ? WHOLE : ANY;
  }

  static void check(String name, String value, String form) {
    if (!value.matches("(?is)" + form)) {
      String wanted = form.equals(WHOLE) ? "a whole number" : form.replace("|", " or ");
      throw Faults.usage("%s is %s, not '%s'".formatted(name, wanted, value));
    }
  }

  private static ConfigProperty<?> read(Field field) {
    try {
      return (ConfigProperty<?>) field.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
