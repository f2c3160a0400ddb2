/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/astiterator.hh>
#include <minizinc/copy.hh>
#include <minizinc/empty_arguments.hh>
#include <minizinc/flatten_internal.hh>

#include <algorithm>
#include <map>
#include <string>

namespace MiniZinc {

namespace {

/// Give the type \a t to \a e, which is <>, {} or []
Expression* with_type(EnvI& env, Expression* e, Type t) {
  t.mkPar(env);
  auto* ti = new TypeInst(Location().introduce(), t);
  if (t.structBT()) {
    ti->setStructDomain(env, t);
  } else if (t.dim() > 0) {
    std::vector<TypeInst*> ranges(t.dim());
    for (auto*& range : ranges) {
      range = new TypeInst(Location().introduce(), Type::parint());
    }
    ti->setRanges(ranges);
  }
  auto* vd = new VarDecl(Location().introduce(), ti, env.genId(), e);
  vd->toplevel(false);
  auto* let = new Let(Location().introduce(), {vd}, vd->id());
  let->type(t);
  return let;
}

Expression* without_type(Expression* e) {
  return Expression::cast<VarDecl>(Expression::cast<Let>(e)->let()[0])->e();
}

template <class Visitor>
void visit_parts(Visitor& visitor, FunctionI* fi) {
  for (unsigned int i = 0; i < fi->paramCount(); i++) {
    top_down(visitor, fi->param(i));
  }
  for (auto* annotation : fi->ann()) {
    top_down(visitor, annotation);
  }
  top_down(visitor, fi->ti());
  top_down(visitor, fi->e());
}

/// A copy that shares the model's globals
FunctionI* copy_function(EnvI& env, FunctionI* fi) {
  class KeepGlobals : public EVisitor {
  public:
    CopyMap copies;
    void vId(Id* ident) {
      if (ident->decl() != nullptr && ident->decl()->toplevel()) {
        copies.insert(ident->decl(), ident->decl());
      }
    }
  } keep;
  visit_parts(keep, fi);
  return copy(env, keep.copies, fi)->cast<FunctionI>();
}

}  // namespace

void EmptyArguments::pin(Call* call, FunctionI* fi) {
  std::vector<unsigned int> params;
  for (unsigned int i = 0; i < call->argCount(); i++) {
    Type expected = fi->param(i)->type();
    if (Expression::type(call->arg(i)).isbot() && !Model::FnEntry::checkPoly(_env, expected)) {
      call->arg(i, with_type(_env, call->arg(i), expected));
      params.push_back(i);
    }
  }
  if (!params.empty()) {
    _pinned.emplace_back(call, Choice(fi, params));
  }
}

void EmptyArguments::finish() {
  GCLock lock;
  std::map<Choice, ASTString> ids;
  Copies copies;
  for (auto& pinned : _pinned) {
    const Choice& choice = pinned.second;
    if (ids.count(choice) == 0) {
      ids[choice] = isolate(choice, copies);
    }
    if (!ids[choice].empty()) {
      auto* call = Expression::cast<Call>(pinned.first());
      for (unsigned int i : choice.second) {
        call->arg(i, without_type(call->arg(i)));
      }
      call->id(ids[choice]);
      call->rehash();
    }
  }
  // Only now, since the bodies may hold pinned calls
  for (auto& wanted : copies) {
    FunctionI* fi = copy_function(_env, wanted.first);
    fi->id(wanted.second);
    fi->ann().removeCall(_env.constants.ann.doc_comment);
    _model->addItem(fi);
    _model->registerFn(_env, fi, true);
    wanted.first = fi;
  }
  class Link : public EVisitor {
  public:
    EnvI& env;
    Model* m;
    Link(EnvI& env0, Model* m0) : env(env0), m(m0) {}
    void vCall(Call* call) {
      if (call->decl() == nullptr) {
        call->decl(m->matchFn(env, call, false, true));
      }
    }
  } link(_env, _model);
  for (auto& pinned : _pinned) {
    link.vCall(Expression::cast<Call>(pinned.first()));
  }
  for (const auto& made : copies) {
    visit_parts(link, made.first);
  }
}

bool EmptyArguments::isVersion(const Choice& choice, const FunctionI* f) const {
  return std::all_of(choice.second.begin(), choice.second.end(), [&](unsigned int i) {
    Type chosen = choice.first->param(i)->type();
    Type t = f->param(i)->type();
    if (Model::FnEntry::checkPoly(_env, t)) {
      return f->id() != choice.first->id();
    }
    return t.bt() == chosen.bt() && t.dim() == chosen.dim() && t.st() == chosen.st();
  });
}

/// The identifier for calls that make \a choice, or none if its functions cannot be copied
ASTString EmptyArguments::isolate(const Choice& choice, Copies& copies) const {
  ASTString id = choice.first->id();
  ASTString reifId = _env.reifyId(id);
  ASTString impId = EnvI::halfReifyId(id);
  unsigned int count = choice.first->paramCount();
  std::vector<FunctionI*> versions;
  bool hasRival = false;
  for (auto* f : _functions) {
    bool isReification = f->id() == reifId || f->id() == impId;
    if ((f->id() == id || isReification) && f->paramCount() == count + (isReification ? 1 : 0)) {
      if (isVersion(choice, f)) {
        versions.push_back(f);
      } else {
        hasRival = true;
      }
    }
  }
  if (!hasRival) {
    return id;
  }
  // Solvers and the compiler know these by their identifiers
  auto isKnown = [](const FunctionI* f) { return f->e() == nullptr || f->fromStdLib(); };
  if (std::any_of(versions.begin(), versions.end(), isKnown)) {
    return ASTString();
  }
  std::string own = std::string(id.c_str()) + "@" + std::to_string(copies.size());
  for (auto* f : versions) {
    copies.emplace_back(f, ASTString(own + f->id().substr(id.size())));
  }
  return ASTString(own);
}

}  // namespace MiniZinc
