#!/bin/sh
# append_footer.sh FILE VERSION PLATFORM appends the 512 bytes by which DuckDB knows an extension:
# eight fields of 32 bytes, and room for a signature.
set -eu
printf '%-32s%-32s%-32s%-32s%-32s%-32s%-32s%-32s%-256s' '' '' '' C_STRUCT "$2" v1.2.0 "$3" 4 '' |
  tr ' ' '\000' >>"$1"
