package dev.ferry.hudi.parquet;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hudi.avro.HoodieBloomFilterWriteSupport;
import org.apache.hudi.common.bloom.BloomFilter;
import org.apache.hudi.common.bloom.BloomFilterFactory;
import org.apache.hudi.common.bloom.BloomFilterTypeCode;
import org.apache.hudi.config.HoodieWriteConfig;

/**
 * The range and the bloom filter of a file's keys, for Hudi's bloom index. The filter has the size
 * that the keys need. Past Hudi's limit, where its own grows useless, it is one that passes all.
 */
final class KeyFooter {
  /** So many keys leave neither of two bits unset. */
  private static final int ENOUGH_TO_FILL = 1000;

  private final double falsePositives;
  private final int most;
  private final List<byte[]> first = new ArrayList<>();
  private byte[] least;
  private byte[] greatest;
  private boolean isOverfull;

  KeyFooter(HoodieWriteConfig config) {
    falsePositives = config.getBloomFilterFPP();
    most = Math.max(config.getDynamicBloomFilterMaxNumEntries(), ENOUGH_TO_FILL);
  }

  /** It keeps {@code key}. */
  void add(byte[] key) {
    if (least == null || Arrays.compareUnsigned(key, least) < 0) {
      least = key;
    }
    if (greatest == null || Arrays.compareUnsigned(key, greatest) > 0) {
      greatest = key;
    }
    if (!isOverfull) {
      first.add(key);
      if (first.size() > most) {
        isOverfull = true;
        first.subList(ENOUGH_TO_FILL, first.size()).clear();
      }
    }
  }

  Map<String, String> entries() {
    String kind = BloomFilterTypeCode.SIMPLE.name();
    BloomFilter filter =
        isOverfull
            ? BloomFilterFactory.createBloomFilter(1, 0.5, 0, kind)
            : BloomFilterFactory.createBloomFilter(first.size() + 1, falsePositives, 0, kind);
    HoodieBloomFilterWriteSupport<String> footer =
        new HoodieBloomFilterWriteSupport<>(filter) {
          @Override
          protected byte[] getUTF8Bytes(String key) {
            return key.getBytes(StandardCharsets.UTF_8);
          }
        };
    if (least != null) {
      first.addAll(List.of(least, greatest));
    }
    first.forEach(key -> footer.addKey(new String(key, StandardCharsets.UTF_8)));
    return footer.finalizeMetadata();
  }
}
