package dev.ferry.hiveql.format;

import dev.ferry.hiveql.warehouse.Storage;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What STORED AS names. Classes are given as text, so that only those in use are loaded. */
public enum FileFormat {
  TEXTFILE(
      "serde2.lazy.LazySimpleSerDe",
      "org.apache.hadoop.mapred.TextInputFormat",
      "ql.io.HiveIgnoreKeyTextOutputFormat",
      ""),
  JSONFILE("serde2.JsonSerDe", TEXTFILE.input, TEXTFILE.output, ""),
  SEQUENCEFILE(
      TEXTFILE.serde,
      "org.apache.hadoop.mapred.SequenceFileInputFormat",
      "ql.io.HiveSequenceFileOutputFormat",
      "SEQ"),
  RCFILE(
      "serde2.columnar.LazyBinaryColumnarSerDe",
      "ql.io.RCFileInputFormat",
      "ql.io.RCFileOutputFormat",
      "RCF|SEQ"),
  ORC("ql.io.orc.OrcSerde", "ql.io.orc.OrcInputFormat", "ql.io.orc.OrcOutputFormat", "ORC"),
  PARQUET(
      "ql.io.parquet.serde.ParquetHiveSerDe",
      "ql.io.parquet.MapredParquetInputFormat",
      "ql.io.parquet.MapredParquetOutputFormat",
      "PAR"),
  AVRO(
      "serde2.avro.AvroSerDe",
      "ql.io.avro.AvroContainerInputFormat",
      "ql.io.avro.AvroContainerOutputFormat",
      "Obj");

  final String serde;
  final String input;
  final String output;
  private final String magic;

  FileFormat(String serde, String input, String output, String magic) {
    this.serde = inHive(serde);
    this.input = inHive(input);
    this.output = inHive(output);
    this.magic = magic;
  }

  private static String inHive(String name) {
    return name.startsWith("org.") ? name : "org.apache.hadoop.hive." + name;
  }

  /** Null if there is none. */
  public static FileFormat named(String name) {
    String wanted = name.toUpperCase(Locale.ROOT);
    for (FileFormat format : values()) {
      if (wanted.equals(format.name()) || wanted.equals(format.name() + "FILE")) {
        return format;
      }
    }
    return null;
  }

  /** The one whose InputFormat it has, or null. */
  public static FileFormat of(Storage storage) {
    for (FileFormat format : values()) {
      if (format.input.equals(storage.inputFormat())) {
        return format;
      }
    }
    return null;
  }

  /** With no columns yet. */
  public Storage storage() {
    return new Storage(List.of(), serde, Map.of("serialization.format", "1"), input, output);
  }

  /** Whether a file that begins with these bytes, read as Latin-1, may have this format. */
  public boolean mayBeginWith(String start) {
    return magic.isEmpty()
        ? !start.matches("(?s)(PAR1|ORC|Obj|SEQ|RCF)[\\x00-\\x08\\x0e-\\x1f].*")
        : start.matches("(?s)(" + magic + ").*");
  }
}
