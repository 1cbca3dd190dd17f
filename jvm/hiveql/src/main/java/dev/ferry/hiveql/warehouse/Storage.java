package dev.ferry.hiveql.warehouse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the files of a table or partition hold, and the classes that read and write them. */
public record Storage(
    List<Field> columns,
    String serde,
    Map<String, String> serdeProperties,
    String inputFormat,
    String outputFormat) {

  public Storage withColumns(List<Field> changed) {
    return new Storage(List.copyOf(changed), serde, serdeProperties, inputFormat, outputFormat);
  }

  public Storage withSerde(String changed) {
    return new Storage(columns, changed, serdeProperties, inputFormat, outputFormat);
  }

  public Storage withSerdeProperties(Map<String, String> changed) {
    return new Storage(columns, serde, changed, inputFormat, outputFormat);
  }

  public Storage plusSerdeProperties(Map<String, String> added) {
    Map<String, String> all = new LinkedHashMap<>(serdeProperties);
    all.putAll(added);
    return withSerdeProperties(all);
  }

  public Storage withFormats(String input, String output) {
    return new Storage(columns, serde, serdeProperties, input, output);
  }
}
