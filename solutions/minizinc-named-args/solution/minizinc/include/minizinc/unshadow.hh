/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/model.hh>

namespace MiniZinc {

/// Rename each local declaration in \a m that has a global of its name used within its scope
///
/// A default brings globals into its caller's scope. They are bound correctly, but would not be
/// if the model were printed and parsed again, as an output model is.
void unshadow_globals(EnvI& env, Model* m);

}  // namespace MiniZinc
