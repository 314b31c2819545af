#!/bin/sh
# Fuzzes the P4 front end, starting from some programs: run.sh SECONDS FILE.p4...
# Needs clang-19 and libclang-rt-19-dev. What it finds is left in build/fuzz.
set -e
root=$(cd "$(dirname "$0")/../../.." && pwd)
out=$root/build/fuzz
seconds=$1
shift
mkdir -p "$out/inputs"
for program; do
  cpp -P -w -undef -nostdinc -x assembler-with-cpp -I"$root/share/p4/include" "$program" \
    -o "$out/inputs/$(basename "$program")" || true
done
cd "$root"
for source in src/base/error.cpp src/base/files.cpp src/base/json.cpp src/base/plain_text.cpp src/p4/*.cpp src/p4/check/*.cpp \
    src/p4/syntax/[!p]*.cpp src/p4/syntax/pa*.cpp src/p4/cost/build_*.cpp src/p4/cost/graph.cpp \
    src/p4/cost/parser_paths.cpp tests/p4/fuzz/front_end.cpp; do
  echo "#include \"$root/$source\""
done > "$out/all.cpp"
clang++-19 -std=c++20 -gline-tables-only -w -fsanitize=fuzzer,address -D_GLIBCXX_ASSERTIONS -Isrc -Iinclude \
  -ffunction-sections -Wl,--gc-sections "$out/all.cpp" -lfmt -o "$out/front_end"
cd "$out"
ulimit -s 65536  # The sanitizer makes frames several times larger.
./front_end -max_total_time="$seconds" -max_len=8000 -timeout=20 -verbosity=0 -print_final_stats=1 inputs
