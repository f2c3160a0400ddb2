/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/astexception.hh>
#include <minizinc/astiterator.hh>
#include <minizinc/global_order.hh>

#include <sstream>

namespace MiniZinc {

void GlobalOrder::type(VarDecl* vd) {
  auto entry = _isTyped.emplace(vd, false);
  if (entry.second) {
    typeGlobalsOf(vd);
    _type(vd);
    _isTyped[vd] = true;
  } else if (!entry.first->second) {
    GCLock lock;
    std::ostringstream oss;
    oss << "circular definition of `" << vd->id()->str() << "'";
    throw TypeError(_env, Expression::loc(vd), oss.str());
  }
}

void GlobalOrder::typeGlobalsOf(Expression* e) {
  // Collected first, since typing can rewrite parts that globals share
  class Collect : public EVisitor {
  public:
    std::vector<VarDecl*> globals;
    void vId(const Id* ident) {
      if (ident != Constants::constants().absent && ident->hasStr() && ident->decl()->toplevel()) {
        globals.push_back(ident->decl());
      }
    }
  } collect;
  bottom_up(collect, e);
  for (auto* vd : collect.globals) {
    type(vd);
  }
}

}  // namespace MiniZinc
