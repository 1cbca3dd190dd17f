package dev.ferry.hudi.table;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The settings that ferry itself follows, each with all its names. */
public enum Setting {
  KEY("primaryKey hoodie.datasource.write.recordkey.field hoodie.table.recordkey.fields", ""),
  ORDERING(
      """
      preCombineField orderingFields hoodie.table.ordering.fields hoodie.table.precombine.field
      hoodie.datasource.write.precombine.field hoodie.payload.ordering.field""",
      ""),
  PARTITION(
      "hoodie.datasource.write.partitionpath.field hoodie.table.partition.fields"
          + " partitionpath.field",
      ""),
  TYPE("type hoodie.table.type hoodie.datasource.write.table.type", "COPY_ON_WRITE MERGE_ON_READ"),
  ENGINE("hoodie.merge-engine", "deduplicate aggregate"),
  DELETE_FIELD("hoodie.payload.delete.field", ""),
  DELETE_MARKER("hoodie.payload.delete.marker", ""),
  MODE(
      "hoodie.record.merge.mode hoodie.write.record.merge.mode recordMergeMode",
      "EVENT_TIME_ORDERING COMMIT_TIME_ORDERING"),
  PAYLOAD(
      "hoodie.datasource.write.payload.class hoodie.compaction.payload.class payloadClass",
      """
      DefaultHoodieRecordPayload EventTimeAvroPayload PartialUpdateAvroPayload
      OverwriteWithLatestAvroPayload OverwriteNonDefaultsWithLatestAvroPayload AWSDmsAvroPayload"""),
  KEY_GENERATOR(
      "hoodie.datasource.write.keygenerator.class hoodie.table.keygenerator.class",
      """
      SimpleKeyGenerator ComplexKeyGenerator NonpartitionedKeyGenerator CustomKeyGenerator
      TimestampBasedKeyGenerator"""),
  INDEX("hoodie.index.type", "SIMPLE BLOOM GLOBAL_SIMPLE GLOBAL_BLOOM"),
  NAME("hoodie.table.name hoodie.datasource.write.table.name", ""),
  DATABASE("hoodie.database.name", ""),
  HIVE_STYLE("hoodie.datasource.write.hive_style_partitioning", "false true"),
  URL_ENCODE("hoodie.datasource.write.partitionpath.urlencode", "false true"),
  VERSION("hoodie.write.table.version hoodie.table.version", "9 8 6"),
  TIME_ZONE("hoodie.table.timeline.timezone", "LOCAL UTC"),
  OPERATION(
      "hoodie.datasource.write.operation",
      "upsert insert bulk_insert delete insert_overwrite insert_overwrite_table");

  private final String names;
  private final String choices;

  Setting(String names, String choices) {
    this.names = names;
    this.choices = choices;
  }

  /** Null if none has that name, in any letter case. */
  static Setting named(String name) {
    return Stream.of(values())
        .filter(each -> each.names().stream().anyMatch(name::equalsIgnoreCase))
        .findFirst()
        .orElse(null);
  }

  List<String> names() {
    return List.of(names.split("\\s"));
  }

  public String key() {
    return names().get(0);
  }

  /** All that it may be, the default first. Empty if it may be anything. */
  List<String> choices() {
    return choices.isEmpty() ? List.of() : List.of(choices.split("\\s"));
  }

  boolean listsColumns() {
    return this == KEY || this == ORDERING || this == PARTITION;
  }

  /** The one spelling of a value, or the value itself if it is none of the choices. */
  String spell(String value) {
    if (listsColumns()) {
      return Stream.of(value.split(","))
          .map(String::strip)
          .filter(name -> !name.isEmpty())
          .collect(Collectors.joining(","));
    }
    String bare = value.strip().replaceFirst("^org\\.apache\\.hudi\\..*\\.", "");
    String whole =
        switch (bare.toLowerCase(Locale.ROOT)) {
          case "cow" -> "COPY_ON_WRITE";
          case "mor" -> "MERGE_ON_READ";
          default -> bare.replace("AvroKeyGenerator", "KeyGenerator");
        };
    return choices().stream().filter(whole::equalsIgnoreCase).findFirst().orElse(value);
  }

  boolean allows(String spelled) {
    return choices.isEmpty() || choices().contains(spelled);
  }
}
