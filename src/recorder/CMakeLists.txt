githook_library(recorder NO_QT githook_spool)
githook_program(githook-recorder ${GITHOOK_HELPER_DIR} githook_recorder)
if(NOT GITHOOK_SANITIZE)
    # It runs inside every push: loading libraries would triple its time, and a missing one would
    # fail the push.
    target_link_options(githook-recorder PRIVATE -static LINKER:--gc-sections)
endif()
