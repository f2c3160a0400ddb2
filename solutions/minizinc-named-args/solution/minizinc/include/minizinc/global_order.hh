/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/ast.hh>

#include <functional>
#include <unordered_map>
#include <utility>

namespace MiniZinc {

/// Types each global declaration once, after those that it refers to
///
/// The topological sort cannot do this for the globals in a default: which defaults a call uses is
/// known only when the call is typed.
class GlobalOrder {
public:
  GlobalOrder(EnvI& env, std::function<void(VarDecl*)> type) : _env(env), _type(std::move(type)) {}

  /// Type \a vd, unless that is done. Throws a TypeError if it depends on itself.
  void type(VarDecl* vd);
  /// Type the globals that \a e refers to
  void typeGlobalsOf(Expression* e);

private:
  EnvI& _env;
  std::function<void(VarDecl*)> _type;
  /// Holds false while a declaration is being typed
  std::unordered_map<VarDecl*, bool> _isTyped;
};

}  // namespace MiniZinc
