githook_library(rpc githook_base Qt6::Network)
# An object file of its own, so that the clients do not load Qt Network.
set_source_files_properties(server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
