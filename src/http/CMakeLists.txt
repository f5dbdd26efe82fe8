find_package(CURL 7.88 REQUIRED)
githook_library(http githook_base)
target_link_libraries(githook_http PRIVATE CURL::libcurl OpenSSL::SSL Qt6::Network)
