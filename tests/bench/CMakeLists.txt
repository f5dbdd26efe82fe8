# Only scripts/bench builds and runs it. Optimised, so that it takes little from what it measures.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${sources})
target_link_libraries(bench PRIVATE test_support githook_receiver)
add_dependencies(bench ${programs})
