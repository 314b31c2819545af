# Not an interlock_test: it is a program with options of its own, and is optimised.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(simulate ${sources})
target_include_directories(simulate PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(simulate PRIVATE interlock::engine interlock::planner interlock::rules interlock::service)
target_precompile_headers(simulate REUSE_FROM common_headers)
compile_in_batches(simulate)
add_dependencies(benchmarks simulate)

# The linker sends calls of the functions that stand_ins.cpp names to its stand-ins, in this program alone.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stand_ins.cpp)
file(READ stand_ins.cpp stand_ins)
string(REGEX MATCHALL "_ZNK?9interlock[A-Za-z0-9_]+" wrapped "${stand_ins}")
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
target_link_options(simulate PRIVATE ${wrapped})

add_test(NAME simulation COMMAND simulate cover 0 3000)
add_test(NAME simulation_replays COMMAND simulate repeat 0 200)
add_test(NAME simulation_catches_plants COMMAND simulate plants 0 3000)
