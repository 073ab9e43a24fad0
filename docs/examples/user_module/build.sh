#!/bin/sh
# Builds MicroPython with the detector `face` inside it, so that the model stays in flash.
# Arguments after the port go to make. The port must already build by its own README.
#
#     ./build.sh ~/micropython rp2 BOARD=RPI_PICO
#
# On the board, `import face` then gives the same functions as face.mpy does.
set -eu

checkout=${1:?usage: build.sh MICROPYTHON PORT [MAKE ARGUMENTS]}
port=$checkout/ports/${2:?usage: build.sh MICROPYTHON PORT [MAKE ARGUMENTS]}
shift 2

ucascade emit face -o modules/detectors --user-module

# CMake takes the module's own file; make takes the folder that holds modules' folders.
if [ -e "$port/CMakeLists.txt" ]; then
    modules=$PWD/modules/detectors/micropython.cmake
else
    modules=$PWD/modules
fi
make -C "$port" USER_C_MODULES="$modules" "$@"
