/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/ast.hh>

#include <string>

namespace MiniZinc {

/// Create the argument `name: value' of a call.
///
/// It is a declaration with no type-inst, so that it can be copied and traversed like any other
/// expression. Type checking replaces it by its value (see CallResolver).
inline VarDecl* named_argument(const Location& loc, const std::string& name, Expression* value) {
  auto* arg = new VarDecl(loc, nullptr, name, value);
  arg->toplevel(false);
  return arg;
}

/// Return \a e if it is a named argument, and otherwise nullptr
inline const VarDecl* as_named_argument(const Expression* e) {
  const auto* vd = Expression::dynamicCast<VarDecl>(e);
  return vd != nullptr && vd->ti() == nullptr && !vd->isTypeAlias() ? vd : nullptr;
}

/// Return the value of argument \a i of \a call, whether or not it is named
inline Expression* argument_value(const Call* call, unsigned int i) {
  const VarDecl* named = as_named_argument(call->arg(i));
  return named != nullptr ? named->e() : call->arg(i);
}

/// Whether \a call names an argument (the parser allows no positional one after that)
inline bool has_named_argument(const Call* call) {
  return call->argCount() > 0 && as_named_argument(call->arg(call->argCount() - 1)) != nullptr;
}

}  // namespace MiniZinc
