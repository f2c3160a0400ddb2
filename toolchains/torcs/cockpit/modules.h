#pragma once

#include <tgf.h>

#include <string>

// Fills `functions` with the entry points of one of TORCS's modules, such as "simu/simuv2".
inline void load_module(const std::string &name, void *functions) {
    std::string path = std::string(GetLibDir()) + "modules/" + name + ".so";
    tModList *loaded = nullptr;
    if (GfModLoad(0, path.data(), &loaded))
        GfFatal("cannot load %s\n", path.c_str());
    loaded->modInfo->fctInit(loaded->modInfo->index, functions);
}
