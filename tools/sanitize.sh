#!/usr/bin/env bash
# Runs the tests under GCC's sanitizers, on Linux: tools/sanitize.sh [address|thread]... (default: both).
# "address" also finds leaks and undefined behaviour. R itself need not be instrumented.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# sanitize SANITIZERS RUNTIME
sanitize() {
  local dir status=0
  dir=$(mktemp -d -p "$scratch")
  printf '%s\n' "CXX17 += -fsanitize=$1" \
    "CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer" > "$dir/Makevars"
  R_MAKEVARS_USER=$dir/Makevars Rscript -e 'source("tools/setup.R")' \
    -e 'install_package(lib = commandArgs(TRUE), flags = "--no-test-load")' "$dir"

  # R and the programs that it starts have leaks of their own, so reports go to files and only those that
  # pass through our library count. Memory errors also abort R, wherever they are.
  # libstdc++ is loaded early so that the runtime can intercept exceptions. OpenBLAS is not instrumented, so
  # threads of its own would seem to race.
  local options="log_path=$dir/report exitcode=0 abort_on_error=1 stack_trace_format='    #%n %f %S %m'"
  ASAN_OPTIONS=$options UBSAN_OPTIONS="$options print_stacktrace=1" \
    TSAN_OPTIONS="$options die_after_fork=0" R_LIBS=$dir NOT_CRAN=true OPENBLAS_NUM_THREADS=1 \
    R CMD env LD_PRELOAD="$(g++ -print-file-name="$2") $(g++ -print-file-name=libstdc++.so)" \
    "$(R RHOME)/bin/exec/R" --no-echo --no-restore \
    -e 'testthat::test_dir("tests/testthat",package="congenial",load_package="installed",reporter="check")' || status=1
  find "$dir" -maxdepth 1 -name 'report.*' -exec cat {} + |
    awk -v RS= -v ORS='\n\n' '/congenial\.so|ERROR: (Address|Thread)Sanitizer|FATAL/ { print; found = 1 } END { exit found }' ||
    status=1
  if [ $status -ne 0 ]; then
    echo "Failed under -fsanitize=$1" >&2
    exit 1
  fi
  echo "Clean under -fsanitize=$1"
}

Rscript -e 'source("tools/setup.R"); install_needs(); install_testthat()'
[ $# -gt 0 ] || set -- address thread
for kind in "$@"; do
  case $kind in
    address) sanitize address,undefined libasan.so ;;
    thread) sanitize thread libtsan.so ;;
    *) echo "Usage: tools/sanitize.sh [address|thread]..." >&2; exit 2 ;;
  esac
done
