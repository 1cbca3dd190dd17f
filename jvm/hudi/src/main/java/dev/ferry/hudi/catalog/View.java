package dev.ferry.hudi.catalog;

/** A way in which Hive reads a Hudi table. */
enum View {
  WHOLE("", "HoodieParquetInputFormat"),
  READ_OPTIMIZED("_ro", "HoodieParquetInputFormat"),
  REAL_TIME("_rt", "realtime.HoodieParquetRealtimeInputFormat");

  final String suffix;
  final String inputFormat;

  View(String suffix, String inputFormat) {
    this.suffix = suffix;
    this.inputFormat = inputFormat;
  }
}
