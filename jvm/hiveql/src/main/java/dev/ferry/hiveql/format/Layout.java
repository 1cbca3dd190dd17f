package dev.ferry.hiveql.format;

import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** A storage of a table, as the properties and objects that Hive's readers and writers take. */
public final class Layout {
  final Storage storage;
  private final HiveConf conf;
  private final Properties properties = new Properties();

  public Layout(Table table, Storage storage, HiveConf conf) {
    this.storage = storage;
    this.conf = conf;
    properties.putAll(storage.serdeProperties());
    properties.putAll(table.properties);
    properties.put("name", table.name.toString());
    properties.put("serialization.lib", storage.serde());
    String delimiter = joined(Field::name, "").contains(",") ? "\0" : ",";
    properties.put("column.name.delimiter", delimiter);
    properties.put("columns", joined(Field::name, delimiter));
    properties.put("columns.types", joined(Field::type, ":"));
    properties.put(
        "columns.comments", joined(field -> Objects.toString(field.comment(), ""), "\0"));
    // Hive 2 misspells it, and a warehouse serves every line.
    alias("collection.delim", "colelction.delim");
    alias("colelction.delim", "collection.delim");
  }

  private String joined(Function<Field, String> part, String delimiter) {
    return storage.columns().stream().map(part).collect(Collectors.joining(delimiter));
  }

  private void alias(String key, String other) {
    if (properties.containsKey(key)) {
      properties.putIfAbsent(other, properties.get(key));
    }
  }

  String property(String key) {
    return properties.getProperty(key);
  }

  /** A setting of the table's, or else of the session's. */
  String setting(String key) {
    return properties.getProperty(key, conf.get(key));
  }

  int count(String key) {
    String text = properties.getProperty(key, "0");
    if (!text.matches("[-+]?\\d{1,9}")) {
      throw new Refusal("the property " + key + " is '" + text + "', which is no whole number");
    }
    return Math.max(0, Integer.parseInt(text));
  }

  /** A copy, which a SerDe may add to. */
  Properties properties() {
    return (Properties) properties.clone();
  }

  /** Whether the SerDe is Hive's for delimited text, which reads no setting of a job's own. */
  boolean isDelimited() {
    return storage.serde().equals(FileFormat.TEXTFILE.serde);
  }

  /** For {@link #isDelimited}. It spares a small query the start-up of Hadoop's JobConf. */
  Deserializer newDelimitedSerDe() throws SerDeException {
    return newSerDe(conf, properties());
  }

  JobConf newJob() {
    JobConf job = new JobConf(conf);
    job.setClassLoader(conf.getClassLoader());
    properties.forEach((key, value) -> job.set((String) key, (String) value));
    LocalFiles.install(job);
    return job;
  }

  Object instantiate(String name, Configuration job) {
    return ReflectionUtils.newInstance(load(name), job);
  }

  private Class<?> load(String name) {
    try {
      return Class.forName(name, true, conf.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new Refusal("there is no class " + name + ". Name its jar with ADD JAR");
    }
  }

  Deserializer newSerDe(Configuration job, Properties given) throws SerDeException {
    Class<?> type = load(storage.serde());
    if (!Deserializer.class.isAssignableFrom(type)) {
      throw new Refusal(storage.serde() + " is not a SerDe");
    }
    try {
      Deserializer serde = (Deserializer) type.getDeclaredConstructor().newInstance();
      if (serde instanceof AbstractSerDe usual) {
        usual.initialize(job, given, null);
      } else {
        SerDeUtils.initializeSerDe(serde, job, given, null);
      }
      return serde;
    } catch (ReflectiveOperationException e) {
      throw new SerDeException(e instanceof InvocationTargetException ? e.getCause() : e);
    }
  }

  /**
   * The columns that the SerDe gives, which are the table's whatever was declared: Avro's come from
   * its schema, and OpenCSVSerde's are all strings.
   */
  public List<Field> columns() {
    boolean keepsDeclared =
        List.of(FileFormat.TEXTFILE.serde, FileFormat.ORC.serde, FileFormat.PARQUET.serde)
            .contains(storage.serde());
    if (keepsDeclared) {
      return storage.columns();
    }
    try {
      Deserializer serde = newSerDe(newJob(), properties());
      if (serde.getClass().getName().equals(FileFormat.AVRO.serde)) {
        AvroSchemas.check(newJob(), properties());
      }
      return Field.membersOf(serde.getObjectInspector()).stream()
          .map(field -> new Field(field.name(), field.type(), commentOf(field)))
          .toList();
    } catch (SerDeException e) {
      throw new Refusal(0, storage.serde() + " refuses the table: " + e.getMessage(), e);
    }
  }

  private String commentOf(Field own) {
    int at = Field.names(storage.columns()).indexOf(own.name());
    if (at >= 0
        && conf.get("hive.serdes.using.metastore.for.schema", "").contains(storage.serde())) {
      return storage.columns().get(at).comment();
    }
    return own.comment() == null ? Field.INFERRED : own.comment().isEmpty() ? null : own.comment();
  }

  /** Refuses formats whose classes are not there. */
  public void checkClasses() {
    if (FileFormat.of(storage) == null) {
      load(storage.inputFormat());
      load(storage.outputFormat());
    }
  }
}
