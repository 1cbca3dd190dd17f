package dev.ferry.runtime.column;

/** ferry_layout, in its order, with the reader and the writer of each. */
public enum Layout {
  FIXED,
  BITS,
  OFFSETS,
  ARROW_VIEWS,
  POINTER_VIEWS,
  RANGES,
  PAIRS,
  ARRAY,
  STRUCT,
  SPARSE_UNION,
  DENSE_UNION,
  CONSTANT,
  DICTIONARY,
  RUN_END,
  ALL_NULL,
  DATE_MILLIS,
  INTERVAL_MONTHS,
  INTERVAL_DAY_MILLIS,
  INTERVAL_MICROS,
  UUID_INT128;

  Reader reader(Site site) {
    return switch (this) {
      case FIXED,
          BITS,
          DATE_MILLIS,
          INTERVAL_MONTHS,
          INTERVAL_DAY_MILLIS,
          INTERVAL_MICROS,
          UUID_INT128,
          ARROW_VIEWS,
          POINTER_VIEWS,
          OFFSETS,
          RANGES,
          PAIRS,
          ARRAY ->
          site.holdsBytes()
              ? new SpanReader(site)
              : site.shape().children().isEmpty() ? new ScalarReader(site) : new ListReader(site);
      case STRUCT, SPARSE_UNION, DENSE_UNION -> new MembersReader(site);
      case CONSTANT, DICTIONARY, RUN_END -> new EncodedReader(site);
      case ALL_NULL -> new Reader(site);
    };
  }

  Writer writer(Site site) {
    return switch (this) {
      case STRUCT, SPARSE_UNION -> new MembersWriter(site);
      case ALL_NULL -> new Writer(site);
      default ->
          site.holdsBytes()
              ? new SpanWriter(site)
              : site.shape().children().isEmpty() ? new ScalarWriter(site) : new ListWriter(site);
    };
  }
}
