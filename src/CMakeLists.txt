# Compiles precompiled.h, which the other targets reuse.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(githook_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(githook_precompiled PRIVATE Qt6::Core)
target_precompile_headers(githook_precompiled PRIVATE precompiled.h)

# githook_library(NAME [NO_QT] DEPENDENCY...): this directory's sources, except main.cpp, as the
# library githook_NAME. With NO_QT it does not use the precompiled header, which includes Qt.
function(githook_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg NO_QT "" "")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(githook_${name} STATIC ${sources})
    target_include_directories(githook_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(githook_${name} PUBLIC ${arg_UNPARSED_ARGUMENTS})
    if(NOT arg_NO_QT)
        target_precompile_headers(githook_${name} REUSE_FROM githook_precompiled)
    endif()
endfunction()

# githook_program(NAME DESTINATION LIBRARY): this directory's main.cpp, linked with LIBRARY.
# DESTINATION is relative to both the build tree and the installation prefix.
function(githook_program name destination library)
    add_executable(${name} main.cpp)
    target_link_libraries(${name} PRIVATE ${library})
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
    get_target_property(precompiled ${library} PRECOMPILE_HEADERS_REUSE_FROM)
    if(precompiled)
        target_precompile_headers(${name} REUSE_FROM ${precompiled})
    endif()
    # The compiler's C++ library may be newer than the system's, which is all a package can depend on.
    target_link_options(${name} PRIVATE $<$<NOT:$<BOOL:${GITHOOK_SANITIZE}>>:-static-libstdc++>)
    install(TARGETS ${name} DESTINATION ${destination})
    set_property(GLOBAL APPEND PROPERTY GITHOOK_PROGRAMS ${name})
endfunction()

githook_add_subdirectories()
