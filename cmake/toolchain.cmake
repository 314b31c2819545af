set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# GCC 12 reports -Wrestrict falsely inside std::string (GCC bug 105329). -Wsubobject-linkage takes a source that
# is compiled in a batch for a header.
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -Wno-restrict -Wno-subobject-linkage)
  add_link_options(-fuse-ld=mold -Wl,--as-needed)
endif()

# Relative paths let checkouts in different folders share one cache.
find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
  add_compile_options(-fpch-preprocess)
endif()

# A target that holds the headers that nearly every file includes, and any in ARGN, compiled once.
function(add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <coroutine> <filesystem> <functional> <map>
                            <memory> <optional> <set> <span> <string> <unordered_map> <unordered_set> <vector>
                            <fmt/format.h> <nlohmann/json.hpp> ${ARGN})
endfunction()
