# Builds the libFuzzer programs with ASan and UBSan, and runs them. `make fuzz` calls it from the top folder.
FUZZ ?= $(basename $(notdir $(wildcard fuzz/*.cpp)))
SECONDS ?= 45
OUT := build/fuzz
CLANG := clang++-19 -std=c++20 -O1 -gline-tables-only -w -D_GLIBCXX_ASSERTIONS -I. -Isrc -Iinclude \
  -isystem/usr/include/libxml2 -ffunction-sections -fsanitize=address,undefined -fno-sanitize-recover=all

export ASAN_OPTIONS := allow_addr2line=1:external_symbolizer_path=/usr/bin/addr2line

# The parts that the programs share. Each is compiled as one file.
base := $(addprefix src/base/,error.cpp files.cpp json.cpp plain_text.cpp process.cpp spelling.cpp time.cpp)
region := $(wildcard src/region/*.cpp)
sfp := $(addprefix src/sfp/,check.cpp model.cpp parser.cpp program.cpp statement_parser.cpp tokens.cpp value.cpp) \
  src/network/attributes.cpp
xpath := $(wildcard src/xpath/*.cpp)
yang := $(addprefix src/yang/,define.cpp definition.cpp node.cpp schema.cpp value.cpp xml_document.cpp)
tree := $(wildcard src/tree/*.cpp)
template := $(wildcard src/service/package/*.cpp) $(addprefix src/service/,nano/outline.cpp template/check.cpp \
  template/markup.cpp template/template.cpp) build/release/src/service/modules.cpp
framing := src/netconf/framing.cpp src/remote/channel.cpp
http := src/http/sessions.cpp
p4 := $(wildcard src/p4/*.cpp src/p4/check/*.cpp src/p4/syntax/[!p]*.cpp src/p4/syntax/pa*.cpp) \
  $(wildcard src/p4/cost/build_*.cpp) src/p4/cost/graph.cpp src/p4/cost/parser_paths.cpp

parts = $(patsubst %,$(OUT)/parts/%.o,$1)

all: $(FUZZ:%=run-%)

$(OUT)/framing: $(call parts,framing)
$(OUT)/http: $(call parts,http)
$(OUT)/p4: $(call parts,p4)
$(OUT)/pattern: $(call parts,region)
$(OUT)/sfp: $(call parts,sfp region)
$(OUT)/template: $(call parts,template tree xpath yang)
$(OUT)/xpath: $(call parts,tree xpath yang)

# The sanitizer makes stack frames several times larger.
run-%: $(OUT)/%
	/usr/bin/python3 fuzz/seed.py $* $<-inputs
	ulimit -s 65536; $< -max_total_time=$(SECONDS) -max_len=8000 -timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
	  -close_fd_mask=2 -artifact_prefix=$<- $<-inputs

$(OUT)/parts/%.o: fuzz/fuzz.mk
	@mkdir -p $(@D)
	printf '#include "%s"\n' $($*) | $(CLANG) -fsanitize=fuzzer-no-link -MMD -MP -xc++ -c - -o $@

$(OUT)/%: fuzz/%.cpp $(call parts,base)
	$(CLANG) -fsanitize=fuzzer -fuse-ld=mold -Wl,--gc-sections $^ -lfmt -lxml2 -lyang -o $@

.SECONDARY:
-include $(wildcard $(OUT)/parts/*.d)
