find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Threads REQUIRED)
githook_library(receiver githook_http githook_model githook_rpc githook_signing githook_sql
                githook_terminal Qt6::Network)
target_link_libraries(githook_receiver PRIVATE Boost::headers OpenSSL::SSL Threads::Threads)
githook_program(githook-receiver ${GITHOOK_HELPER_DIR} githook_receiver)
