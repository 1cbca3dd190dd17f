package dev.ferry.hudi.table;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.config.TimestampKeyGeneratorConfig;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieCompactionConfig;
import org.apache.hudi.config.HoodieLockConfig;

/** The settings that go to Hudi as they are, and hold for one run. */
final class Tuning {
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

  static List<String> names() {
    List<String> names = new ArrayList<>(OTHERS);
    for (Class<?> holder : HOLDERS) {
      for (Field field : holder.getFields()) {
        if (field.getType() == ConfigProperty.class) {
          ConfigProperty<?> property = read(field);
          names.add(property.key());
          names.addAll(property.getAlternatives());
        }
      }
    }
    return names;
  }

  private static ConfigProperty<?> read(Field field) {
    try {
      return (ConfigProperty<?>) field.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
