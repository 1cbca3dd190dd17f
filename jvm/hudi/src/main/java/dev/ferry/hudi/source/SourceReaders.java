package dev.ferry.hudi.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.io.hadoop.HoodieAvroFileReaderFactory;
import org.apache.hudi.io.hadoop.HoodieAvroParquetReader;
import org.apache.hudi.io.hadoop.HoodieHadoopIOFactory;
import org.apache.hudi.io.storage.HoodieFileReader;
import org.apache.hudi.io.storage.HoodieFileReaderFactory;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/** Has Hudi's reads and compactions open a bootstrapped table's source as {@link SourceFile}s. */
public final class SourceReaders extends HoodieHadoopIOFactory {
  private static final String TABLE = "ferry.bootstrap.table";
  private static final String SOURCE = "ferry.bootstrap.source";

  /** Hudi calls this by reflection. */
  public SourceReaders(HoodieStorage storage) {
    super(storage);
  }

  /** {@code source} is the table's hoodie.bootstrap.base.path. */
  public static void install(StorageConfiguration<?> conf, Path table, String source) {
    conf.set(HoodieStorageConfig.HOODIE_IO_FACTORY_CLASS.key(), SourceReaders.class.getName());
    conf.set(TABLE, table.toString());
    conf.set(SOURCE, source);
  }

  private static Path local(StoragePath path) {
    return Path.of(path.toUri().getPath());
  }

  private Path folder(String key) {
    return local(new StoragePath(storage.getConf().getString(key).get()));
  }

  private boolean isSource(StoragePath path) {
    return local(path).startsWith(folder(SOURCE)) && !local(path).startsWith(folder(TABLE));
  }

  @Override
  @SuppressWarnings("rawtypes") // As in Hudi's own signatures.
  public HoodieFileReaderFactory getReaderFactory(HoodieRecord.HoodieRecordType unused) {
    return new HoodieAvroFileReaderFactory(storage) {
      @Override
      public HoodieFileReader getFileReader(
          HoodieConfig config, StoragePathInfo file, HoodieFileFormat format, Option<Schema> schema)
          throws IOException {
        if (isSource(file.getPath())) {
          checkUnchanged(local(file.getPath()), file.getLength());
        }
        return super.getFileReader(config, file, format, schema);
      }

      @Override
      protected HoodieFileReader newParquetFileReader(StoragePath path) {
        return isSource(path) ? readerOf(path) : super.newParquetFileReader(path);
      }
    };
  }

  private static void checkUnchanged(Path file, long length) throws IOException {
    if (!Files.exists(file) || Files.size(file) != length) {
      throw new HoodieException(
          "%s holds some of its rows, and has %s since the bootstrap"
              .formatted(file, Files.exists(file) ? "changed" : "gone"));
    }
  }

  private HoodieAvroParquetReader readerOf(StoragePath path) {
    return new HoodieAvroParquetReader(storage, path) {
      @Override
      public ClosableIterator<IndexedRecord> getIndexedRecordIterator(
          Schema all, Schema wanted, Map<String, String> renamed) throws IOException {
        return new SourceFile(folder(SOURCE), local(path), wanted);
      }
    };
  }
}
