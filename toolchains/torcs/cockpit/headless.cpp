// Preloaded into TORCS, so that its graphics module runs with no window, keyboard or X server.
// Linking this library to OSMesa also sends every OpenGL call there.

// PLIB refuses to start unless GLX reports a context.
extern "C" void *glXGetCurrentContext() {
    static int context;
    return &context;
}

extern "C" int glutGet(unsigned) {
    return 0;
}

using KeyCallback = void (*)(void *);
void GfuiAddKey(void *, unsigned char, const char *, void *, KeyCallback, KeyCallback) {}
void GfuiAddSKey(void *, int, const char *, void *, KeyCallback, KeyCallback) {}

// Textures are never scaled down or compressed.
int getUserTextureMaxSize() {
    return 4096;
}
