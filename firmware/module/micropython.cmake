# For ports that build with CMake (rp2, esp32): USER_C_MODULES is this file.
file(GLOB UCASCADE_MODULES ${CMAKE_CURRENT_LIST_DIR}/*_module.c)
add_library(usermod_ucascade INTERFACE)
target_sources(usermod_ucascade INTERFACE ${UCASCADE_MODULES})
target_link_libraries(usermod INTERFACE usermod_ucascade)
