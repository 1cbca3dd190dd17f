package dev.ferry.hudi.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON object that is the first argument of each of this module's functions. */
public final class Spec {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final JsonNode members;

  public Spec(String text) {
    try {
      members = JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw Faults.usage("the first argument is not JSON: " + e.getOriginalMessage());
    }
  }

  public Path table() {
    String written = text("table");
    if (written == null || written.isEmpty()) {
      throw Faults.usage("the table's folder is missing");
    }
    if (written.startsWith("file:/")) {
      written = new org.apache.hadoop.fs.Path(written).toUri().getPath();
    } else if (written.matches("\\w+://.*")) {
      throw Faults.unsupported(
          "a Hudi table must be in a local or mounted folder, not at "
              + written.substring(0, written.indexOf('/')));
    }
    return Path.of(written).toAbsolutePath().normalize();
  }

  /** Null if it is absent. */
  public String text(String name) {
    return members.hasNonNull(name) ? members.get(name).asText() : null;
  }

  public boolean flag(String name) {
    return members.path(name).asBoolean();
  }

  /** Zero if it is absent. */
  public long number(String name) {
    return members.path(name).asLong();
  }

  public List<String> list(String name) {
    List<String> items = new ArrayList<>();
    members.path(name).forEach(item -> items.add(item.asText()));
    return items;
  }

  public Map<String, String> map(String name) {
    Map<String, String> entries = new LinkedHashMap<>();
    members.path(name).properties().forEach(e -> entries.put(e.getKey(), e.getValue().asText()));
    return entries;
  }
}
