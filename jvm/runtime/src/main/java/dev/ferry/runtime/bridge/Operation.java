package dev.ferry.runtime.bridge;

import java.lang.annotation.Native;

/** What an entry is for. Up to STATISTICS they need no handle. */
public final class Operation {
  @Native public static final int START = 0;
  @Native public static final int LOAD = 1;
  @Native public static final int STATISTICS = 2;
  @Native public static final int CLOSE = 3;
  @Native public static final int POISON = 4;
  @Native public static final int BIND = 5;
  @Native public static final int OPEN = 6;
  @Native public static final int SHARE = 7;
  @Native public static final int RUN = 8;
  @Native public static final int MERGE = 9;
  @Native public static final int SERIALIZE = 10;
  @Native public static final int MERGE_SERIALIZED = 11;
  @Native public static final int FINISH = 12;
  @Native public static final int DISCARD = 13;
  @Native public static final int SIZE = 14;
  @Native public static final int WINDOW = 15;
  @Native public static final int END_OF_INPUT = 16;

  private Operation() {}
}
