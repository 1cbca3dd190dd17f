package dev.ferry.hiveql.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;

/** What one thread reads in one go: a range of a file, or else a split of a jar's own format. */
record Piece(Part part, Path file, long start, long length, InputSplit split) {
  private static final long TEXT_BYTES = 8 << 20;

  /** Larger, since each piece reads the file's footer. */
  private static final long OTHER_BYTES = 16 << 20;

  private static final String HEADER = "skip.header.line.count";
  private static final String FOOTER = "skip.footer.line.count";

  static List<Piece> of(Part part, List<Path> files) throws IOException {
    List<Piece> pieces = new ArrayList<>();
    for (Path file : files) {
      if (FileFormat.of(part.layout().storage) == null) {
        pieces.addAll(askFormat(part, file));
        continue;
      }
      long size = Files.size(file);
      long step = isPlainText(part.layout(), file) ? TEXT_BYTES : OTHER_BYTES;
      long end = size <= step ? size : endOfFirst(part.layout(), file, step);
      for (long start = 0; start < size; start = end, end += step) {
        pieces.add(new Piece(part, file, start, Math.min(end, size) - start, null));
      }
    }
    return pieces;
  }

  private static long endOfFirst(Layout layout, Path file, long step) throws IOException {
    long size = Files.size(file);
    if (layout.count(FOOTER) > 0) {
      return size;
    }
    if (!isPlainText(layout, file)) {
      boolean isWhole =
          layout.count(HEADER) > 0 || FileFormat.of(layout.storage) == FileFormat.TEXTFILE;
      return isWhole ? size : step;
    }
    try (TextLines lines = new TextLines(file, 0, size)) {
      skipHeader(lines, layout);
      return lines.position() + step;
    }
  }

  private static List<Piece> askFormat(Part part, Path file) throws IOException {
    Layout layout = part.layout();
    JobConf job = layout.newJob();
    // The path is taken as a pattern.
    String path = file.toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
    FileInputFormat.setInputPaths(job, LocalFiles.pathOf(Path.of(path)));
    if (layout.count(HEADER) + layout.count(FOOTER) > 0) {
      job.setLong("mapreduce.input.fileinputformat.split.minsize", Long.MAX_VALUE);
    }
    return Stream.of(formatOf(layout, job).getSplits(job, 1))
        .map(split -> new Piece(part, file, 0, 0, split))
        .toList();
  }

  private static InputFormat<?, ?> formatOf(Layout layout, JobConf job) {
    return (InputFormat<?, ?>) layout.instantiate(layout.storage.inputFormat(), job);
  }

  private static boolean isPlainText(Layout layout, Path file) {
    return FileFormat.of(layout.storage) == FileFormat.TEXTFILE
        && layout.setting("textinputformat.record.delimiter") == null
        && layout.setting("io.compression.codecs") == null
        && !file.toString().matches("(?si).*\\.(gz|bz2|deflate|snappy|lz4|zst|lzo|lzo_deflate)");
  }

  private static void skipHeader(Records records, Layout layout) throws IOException {
    int left = layout.count(HEADER);
    while (left > 0 && records.next() != null) {
      left--;
    }
  }

  Records open(Supplier<JobConf> job) throws IOException {
    Layout layout = part.layout();
    Records records;
    if (isPlainText(layout, file)) {
      records = new TextLines(file, start, length);
    } else {
      if (file.toString().matches("(?s).*\\.lzo(_deflate)?")
          && layout.setting("io.compression.codecs") == null) {
        throw new IOException("LZO needs its codec's jar, and its class in io.compression.codecs");
      }
      InputSplit range = new FileSplit(LocalFiles.pathOf(file), start, length, new String[0]);
      records =
          new FormatRecords<>(
              formatOf(layout, job.get()), split != null ? split : range, job.get());
    }
    if (start == 0) {
      skipHeader(records, layout);
    }
    int footer = layout.count(FOOTER);
    return footer > 0 ? new WithoutFooter(records, footer, job.get()) : records;
  }
}
