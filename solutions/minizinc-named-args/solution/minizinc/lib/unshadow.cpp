/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/astiterator.hh>
#include <minizinc/flatten_internal.hh>
#include <minizinc/unshadow.hh>

#include <vector>

namespace MiniZinc {

namespace {

class RenameOnCapture : public EVisitor {
private:
  EnvI& _env;
  const std::vector<VarDecl*>& _locals;

public:
  RenameOnCapture(EnvI& env, const std::vector<VarDecl*>& locals) : _env(env), _locals(locals) {}
  void vId(const Id* ident) {
    VarDecl* decl = ident->decl();
    if (decl == nullptr || !decl->toplevel() || !decl->id()->hasStr()) {
      return;
    }
    for (auto* local : _locals) {
      if (local != decl && local->id()->hasStr() && local->id()->v() == decl->id()->v()) {
        local->id()->idn(_env.genId());
      }
    }
  }
};

class Unshadow : public EVisitor, public ItemVisitor {
private:
  EnvI& _env;

  void unshadow(const std::vector<VarDecl*>& locals, Expression* scope) {
    RenameOnCapture rename(_env, locals);
    top_down(rename, scope);
  }

public:
  explicit Unshadow(EnvI& env) : _env(env) {}
  using EVisitor::enter;
  using ItemVisitor::enter;

  void vLet(Let* let) {
    std::vector<VarDecl*> locals;
    for (auto* item : let->let()) {
      if (auto* vd = Expression::dynamicCast<VarDecl>(item)) {
        locals.push_back(vd);
      }
    }
    unshadow(locals, let);
  }
  void vComprehension(Comprehension* comp) {
    std::vector<VarDecl*> locals;
    for (unsigned int i = 0; i < comp->numberOfGenerators(); i++) {
      for (unsigned int j = 0; j < comp->numberOfDecls(i); j++) {
        locals.push_back(comp->decl(i, j));
      }
    }
    unshadow(locals, comp);
  }
  void vFunctionI(FunctionI* fi) {
    if (fi->e() != nullptr) {
      std::vector<VarDecl*> locals;
      for (unsigned int i = 0; i < fi->paramCount(); i++) {
        locals.push_back(fi->param(i));
        top_down(*this, fi->param(i));
      }
      if (fi->capturedAnnotationsVar() != nullptr) {
        locals.push_back(fi->capturedAnnotationsVar());
      }
      unshadow(locals, fi->e());
      top_down(*this, fi->ti());
      top_down(*this, fi->e());
    }
  }
  void vVarDeclI(VarDeclI* vdi) { top_down(*this, vdi->e()); }
  void vOutputI(OutputI* oi) { top_down(*this, oi->e()); }
};

}  // namespace

void unshadow_globals(EnvI& env, Model* m) {
  Unshadow unshadow(env);
  iter_items(unshadow, m);
}

}  // namespace MiniZinc
