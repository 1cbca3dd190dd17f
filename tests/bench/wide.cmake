# Writes Wide.java: for each width, a weighted sum of that many parameters, and a loop that
# computes the same sum over ready-made rows.
function(write_wide_functions file)
  set(text "package dev.ferry.bench;\n\npublic final class Wide {\n")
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
