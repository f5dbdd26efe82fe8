githook_library(os NO_QT)
target_compile_definitions(githook_os PRIVATE
    GITHOOK_VERSION="${PROJECT_VERSION}" GITHOOK_HELPER_DIR="${GITHOOK_HELPER_DIR}")
