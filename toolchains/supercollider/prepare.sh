#!/bin/sh
# Run in the unpacked archive. Installs the language's interpreter, and configures the servers.
set -eu
configure() {
    cmake -S . -G Ninja -DCMAKE_BUILD_TYPE=Release -DSC_QT=OFF -DSC_IDE=OFF -DSC_EL=OFF -DSC_ED=OFF \
        -DSC_VIM=OFF -DSC_HIDAPI=OFF -DSC_ABLETON_LINK=OFF -DNO_X11=ON -DNO_AVAHI=ON \
        -DSUPERNOVA=ON -DSYSTEM_BOOST=ON -DSYSTEM_YAMLCPP=ON -DSCLANG_SERVER=OFF \
        -DENABLE_TESTSUITE=OFF "$@"
}

# An attempt changes the class library only, so the interpreter is built once, outside the tree.
configure -B /tmp/language -DCMAKE_CXX_FLAGS_RELEASE='-O0 -DNDEBUG'
ninja -C /tmp/language -j "$(nproc)" sclang
install -D /tmp/language/lang/sclang /usr/local/libexec/sclang
rm -r /tmp/language

cat >>server/CMakeLists.txt <<'END'

add_custom_target(servers DEPENDS scsynth supernova ${plugins} ${supernova_plugins})
# The DSP code is in the plug-ins. The rest of supernova compiles much faster like this.
target_compile_options(libsupernova PUBLIC -O1)
END
configure -B build -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' -DCMAKE_C_FLAGS_RELEASE='-O2 -DNDEBUG'
