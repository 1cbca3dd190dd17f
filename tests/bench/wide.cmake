# Writes Wide.java: for each width, a weighted sum of that many parameters, and a loop that
# computes the same sum over ready-made rows.
function(write_wide_functions file)
  set(text "package dev.ferry.bench;

public final class Wide {
  private static final double[] WEIGHTS =
      java.util.stream.IntStream.range(1, 128).mapToDouble(i -> i + 0.5).toArray();

  private static double sum(long row, int width) {
    double sum = 0;
    for (int i = 0; i < width; i++) {
      sum += WEIGHTS[i] * Technique.UNSAFE.getDouble(null, row + 8L * i);
    }
    return sum;
  }
")
  foreach(width ${ARGN})
    set(parameters)
    set(terms)
    set(loads)
    foreach(i RANGE 1 ${width})
      list(APPEND parameters "double c${i}")
      list(APPEND terms "${i}.5 * c${i}")
      list(APPEND loads "${i}.5 * UNSAFE.getDouble(null, at + 8 * (${i} - 1))")
    endforeach()
    list(JOIN parameters ", " parameters)
    list(JOIN terms " + " terms)
    list(JOIN loads " + " loads)
    # Written out, a long sum makes the JIT spill every term, so the baseline loops over it.
    if(width GREATER 32)
      set(loads "sum(at, ${width})")
    endif()
    string(APPEND text "
  public static double of${width}(${parameters}) {
    return ${terms};
  }

  public static final class Rows${width} extends Technique {
    @Override
    public void run(int first, int end) {
      for (int row = first; row < end; row++) {
        long at = in + 8L * ${width} * row;
        UNSAFE.putDouble(null, out + 8L * row, ${loads});
      }
    }
  }
")
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "${text}}\n")
endfunction()
