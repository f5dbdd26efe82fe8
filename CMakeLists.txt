cmake_minimum_required(VERSION 4.4)
project(githook VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Webhooks for git, sent from the developer's own machine")

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "githook needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
                        "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
                        "Name another in CXX, and delete ${PROJECT_BINARY_DIR}.")
endif()

option(GITHOOK_TRAY "Build githook-tray, which needs Qt Widgets" ON)
option(GITHOOK_TESTS "Add the targets `tests` and `bench`" OFF)
option(GITHOOK_UNITY "Compile each directory as one translation unit" ON)
option(GITHOOK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_UNITY_BUILD ${GITHOOK_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# GCC takes a source file that a unity file includes for a header.
add_compile_options($<$<BOOL:${GITHOOK_UNITY}>:-Wno-subobject-linkage>)
add_link_options(LINKER:--as-needed)
if(GITHOOK_SANITIZE)
    # The checks on every pointer would double the code, and ASan reports a bad access anyway.
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-sanitize=alignment,null,pointer-overflow,vptr)
    # With GCC's shared runtimes, UBSan ignores log_path and a detached process's report is lost.
    add_link_options(-fsanitize=address,undefined -static-libasan -static-libubsan)
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network Sql)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)

# The build tree has the layout of an installation, so programs find their helpers in both.
set(GITHOOK_BIN_DIR bin)
set(GITHOOK_HELPER_DIR libexec/githook)

# Adds each subdirectory of the current one that has a CMakeLists.txt.
function(githook_add_subdirectories)
    file(GLOB list_files CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list_file ${list_files})
        cmake_path(GET list_file PARENT_PATH directory)
        add_subdirectory(${directory})
    endforeach()
endfunction()

add_subdirectory(src)
add_subdirectory(elisp)
add_subdirectory(resources)
if(GITHOOK_TESTS)
    enable_testing()
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
