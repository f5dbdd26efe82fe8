find_package(Qt6 REQUIRED COMPONENTS Test)
set(CMAKE_CXX_FLAGS_RELEASE "-O0")

# They test other processes, so they gain nothing from being instrumented themselves.
set(GITHOOK_INTEGRATION_TESTS "" CACHE FILEPATH "Another build tree's integration-tests to run")

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC githook_rpc Qt6::Network Qt6::Test)
target_compile_definitions(test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_precompile_headers(test_support PRIVATE precompiled.h)

add_custom_target(tests)
get_property(programs GLOBAL PROPERTY GITHOOK_PROGRAMS)
add_dependencies(tests ${programs} elisp_package)

# githook_test_program(NAME DIRECTORIES DIRECTORY... LIBRARIES LIBRARY... [PREBUILT PATH]): the
# sources below the directories as the executable NAME, with a translation unit for each directory.
# Each PATH_test.cpp becomes the CTest test PATH, whose label is its directory. With PREBUILT, CTest
# runs that executable on this tree's programs, and the target `tests` leaves NAME out.
function(githook_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" PREBUILT "DIRECTORIES;LIBRARIES")
    add_executable(${name} main.cpp)
    set_target_properties(${name} PROPERTIES AUTOMOC ON UNITY_BUILD_MODE GROUP)
    target_link_libraries(${name} PRIVATE test_support ${arg_LIBRARIES})
    if(arg_PREBUILT)
        set(command env GITHOOK_PROGRAMS=${PROJECT_BINARY_DIR} ${arg_PREBUILT})
    else()
        set(command ${name})
        add_dependencies(tests ${name})
    endif()
    foreach(directory ${arg_DIRECTORIES})
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
             ${directory}/*.cpp)
        target_sources(${name} PRIVATE ${sources})
        set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${directory})
        list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
        list(TRANSFORM sources REPLACE "_test\\.cpp$" "" OUTPUT_VARIABLE suites)
        foreach(suite ${suites})
            add_test(NAME ${suite} COMMAND ${command} ${suite})
            set_tests_properties(${suite} PROPERTIES TIMEOUT 600 LABELS ${directory})
        endforeach()
    endforeach()
endfunction()

githook_test_program(unit-tests
    DIRECTORIES unit
    LIBRARIES githook_capture githook_delivery githook_receiver githook_recorder)

githook_test_program(component-tests DIRECTORIES component LIBRARIES githook_delivery)

githook_test_program(integration-tests
    DIRECTORIES agent capture cli config delivery install interop order receiver upgrade
    LIBRARIES githook_agent githook_cli githook_receiver
    PREBUILT "${GITHOOK_INTEGRATION_TESTS}")

foreach(name unit-tests component-tests integration-tests)
    target_precompile_headers(${name} REUSE_FROM test_support)
endforeach()

# Separate, because it needs a QApplication.
if(GITHOOK_TRAY)
    find_package(Qt6 REQUIRED COMPONENTS Widgets)
    githook_test_program(tray-tests DIRECTORIES tray LIBRARIES githook_tray)
    set_tests_properties(tray/indicator PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endif()

file(GLOB suites CONFIGURE_DEPENDS elisp/*-test.el)
foreach(suite ${suites})
    string(REGEX REPLACE ".*/githook-(.*)-test.el" "elisp/\\1" name ${suite})
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/elisp/run ${PROJECT_BINARY_DIR} ${suite})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS elisp)
endforeach()

# Node looks for packages beside a script, so the scripts join them in the build tree.
file(GLOB files CONFIGURE_DEPENDS interop/node/*.mjs interop/node/*.json)
foreach(file ${files})
    cmake_path(GET file FILENAME name)
    configure_file(${file} interop/${name} COPYONLY)
endforeach()
add_test(NAME interop/packages WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/interop
         COMMAND npm ci --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund)
set_tests_properties(interop/packages PROPERTIES FIXTURES_SETUP npm LABELS interop)
set_tests_properties(interop/receivers interop/schemas PROPERTIES FIXTURES_REQUIRED npm)

# CTest starts the slowest first. In a new build tree it has no times of its own.
set_tests_properties(order/convergence receiver/job_order receiver/worker PROPERTIES COST 100)
set_tests_properties(elisp/capture elisp/mode elisp/view capture/pushes capture/random cli/doctor
                     install/install PROPERTIES COST 30)

add_subdirectory(bench)
