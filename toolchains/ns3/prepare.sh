#!/bin/sh
# Run in the unpacked archive. Keeps the modules that 6LoWPAN needs, and configures them.
set -eu
mv ns-3.37 /tmp/ns-3
find . -mindepth 1 -delete
cp --archive /tmp/ns-3/. .
rm -rf /tmp/ns-3 doc
for module in src/*/; do
    case $(basename "$module") in
    antenna | bridge | core | internet | internet-apps | lr-wpan | mobility | network) ;;
    propagation | sixlowpan | spectrum | stats | test | traffic-control) ;;
    *) rm -r "$module" ;;
    esac
done

# An attempt cannot edit build files, so the module is built from whatever its two folders hold.
sed -i -E -e '/^    (helper|model)\//d' \
    -e 's/^  (SOURCE_FILES|HEADER_FILES)$/& ${found_\1}/' \
    -e '1i set(found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR})' \
    -e '1i file(GLOB found_SOURCE_FILES ${found} helper/*.cc model/*.cc)' \
    -e '1i file(GLOB found_HEADER_FILES ${found} helper/*.h model/*.h)' \
    src/sixlowpan/CMakeLists.txt
# This release counts on a standard library that includes <cstdint> unasked.
sed -i 's/^#include <vector>/#include <cstdint>\n&/' src/network/utils/bit-*serializer.h

cmake -S . -B cmake-cache -G Ninja -DCMAKE_BUILD_TYPE=default \
    -DCMAKE_CXX_FLAGS_DEFAULT=-O1 -DCMAKE_CXX_FLAGS_RELWITHDEBINFO=-O1 \
    -DNS3_ASSERT=ON -DNS3_LOG=ON -DNS3_TESTS=ON -DNS3_WARNINGS_AS_ERRORS=OFF \
    -DNS3_ENABLED_MODULES='sixlowpan;lr-wpan;internet-apps' \
    -DNS3_FILTER_MODULE_EXAMPLES_AND_TESTS=sixlowpan
