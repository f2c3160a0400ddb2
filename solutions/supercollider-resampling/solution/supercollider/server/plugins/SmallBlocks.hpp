/*
    SuperCollider real time audio synthesis system

    This program is free software; you can redistribute it and/or modify it under the terms of the
    GNU General Public License as published by the Free Software Foundation; either version 2 of the
    License, or (at your option) any later version. See the file COPYING.
*/

#pragma once

#include "SC_Unit.h"

#include <cstring>
#include <functional>
#include <type_traits>

/** Gives a unit the calc function that `choose` returns for its block size, if that is too small for nova-simd.
 *
 * Reblock makes such sizes common, and there a loop over a size that is known only at run time costs more than its
 * body. `choose` is called with a std::integral_constant.
 */
template <typename Choose, int BlockSize = 1> inline void ForSmallBlock(Unit* unit, Choose choose) {
    if (unit->mBufLength == BlockSize)
        unit->mCalcFunc = (UnitCalcFunc)choose(std::integral_constant<int, BlockSize>());
    else if constexpr (BlockSize < 8)
        ForSmallBlock<Choose, 2 * BlockSize>(unit, choose);
}
