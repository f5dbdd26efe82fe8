githook_library(spool NO_QT githook_os)
