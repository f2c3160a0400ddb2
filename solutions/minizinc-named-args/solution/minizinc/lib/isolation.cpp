/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/astiterator.hh>
#include <minizinc/copy.hh>
#include <minizinc/flatten_internal.hh>
#include <minizinc/isolation.hh>

#include <algorithm>
#include <string>
#include <utility>

namespace MiniZinc {

namespace {

bool has_empty_part(EnvI& env, const Type& t) {
  bool found = t.isbot();
  for (unsigned int i = 0; t.structBT() && i < env.getStructType(t)->size(); i++) {
    found = found || has_empty_part(env, (*env.getStructType(t))[i]);
  }
  return found;
}

/// Whether \a t is \a chosen but for var, opt and enums, or stands in for a type-inst variable
bool has_base_type(EnvI& env, const Type& t, const Type& chosen) {
  if (chosen.bt() == Type::BT_TOP) {
    bool isShaped = chosen.dim() < 0 ? t.dim() != 0 : t.dim() == chosen.dim();
    return isShaped && (chosen.st() == Type::ST_PLAIN || t.st() == Type::ST_SET);
  }
  bool same = t.bt() == chosen.bt() && t.dim() == chosen.dim() && t.st() == chosen.st();
  if (same && t.structBT()) {
    const StructType& fields = *env.getStructType(t);
    const StructType& chosenFields = *env.getStructType(chosen);
    same = fields.size() == chosenFields.size();
    for (unsigned int i = 0; same && i < fields.size(); i++) {
      same = has_base_type(env, fields[i], chosenFields[i]);
    }
  }
  return same;
}

bool share_ti_variable(const VarDecl* a, const VarDecl* b) {
  const Expression* first = a->ti()->domain();
  const Expression* second = b->ti()->domain();
  return first != nullptr && second != nullptr && Expression::isa<TIId>(first) &&
         Expression::isa<TIId>(second) &&
         Expression::cast<TIId>(first)->v() == Expression::cast<TIId>(second)->v();
}

/// \a f has at least the parameters of \a chosen
bool is_version(EnvI& env, const FunctionI* f, const FunctionI* chosen) {
  for (unsigned int i = 0; i < chosen->paramCount(); i++) {
    if (!has_base_type(env, f->param(i)->type(), chosen->param(i)->type())) {
      return false;
    }
    for (unsigned int j = 0; j < i; j++) {
      if (share_ti_variable(chosen->param(i), chosen->param(j)) &&
          f->param(i)->type().bt() != f->param(j)->type().bt()) {
        return false;
      }
    }
  }
  return true;
}

/// Solvers and the compiler know the others by their identifiers
bool can_be_copied(const FunctionI* f) { return f->e() != nullptr && !f->fromStdLib(); }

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

/// Finds the declaration of each call that has none
class Link : public EVisitor {
private:
  EnvI& _env;
  Model* _model;

public:
  Link(EnvI& env, Model* m) : _env(env), _model(m) {}
  void vCall(Call* call) {
    if (call->decl() == nullptr) {
      call->decl(_model->matchFn(_env, call->id(), argument_types(call), true));
    }
  }
};

}  // namespace

void Isolation::consider(Call* call, Overload* chosen, const std::vector<Overload*>& others) {
  std::vector<Type> types = argument_types(call);
  std::vector<Type> fixedTypes = types;
  bool hasEmpty = false;
  for (auto& t : fixedTypes) {
    hasEmpty = hasEmpty || has_empty_part(_env, t);
    // Flattening may find that an argument is fixed, or present
    t.mkPar(_env);
    t.mkPresent(_env);
  }
  const Model::FnEntry* best = nullptr;
  std::vector<const Model::FnEntry*> rivals;
  for (auto* other : others) {
    if (!is_version(_env, other->fi, chosen->fi)) {
      if (const auto* instance = other->instanceFor(_env, fixedTypes, false)) {
        rivals.push_back(instance);
      }
    } else if (!can_be_copied(other->fi)) {
      return;
    } else if (const auto* instance = other->instanceFor(_env, types, true)) {
      if (best == nullptr || Model::FnEntry::compare(_env, *instance, *best)) {
        best = instance;
      }
    }
  }
  auto couldWin = [&](const Model::FnEntry* rival) {
    return hasEmpty ||
           !std::equal(best->t.begin(), best->t.end(), rival->t.begin(),
                       [&](const Type& a, const Type& b) { return _env.isSubtype(a, b, true); });
  };
  if (best != nullptr && std::any_of(rivals.begin(), rivals.end(), couldWin)) {
    _matches[call] = best->fi;
    _choices.push_back({call, chosen->fi});
  }
}

FunctionI* Isolation::match(const Call* call) const {
  auto it = _matches.find(call);
  // A function that only passes its arguments on has been replaced in the call
  return it != _matches.end() && it->second->id() == call->id() ? it->second : nullptr;
}

void Isolation::finish() {
  GCLock lock;
  // The calls come first, since the bodies that are copied may hold some
  std::vector<FunctionI*> copies;
  for (const auto& wanted : retargetCalls()) {
    copies.push_back(addCopy(wanted));
  }
  Link link(_env, _model);
  for (auto& choice : _choices) {
    link.vCall(Expression::cast<Call>(choice.call()));
  }
  for (auto* fi : copies) {
    visit_parts(link, fi);
  }
}

std::vector<Isolation::WantedCopy> Isolation::retargetCalls() {
  std::unordered_map<FunctionI*, std::string> ids;
  std::vector<WantedCopy> wanted;
  for (auto& choice : _choices) {
    auto* call = Expression::cast<Call>(choice.call());
    if (match(call) == nullptr) {
      continue;
    }
    ASTString id = choice.chosen->id();
    auto own = ids.emplace(choice.chosen, id.c_str() + ("@(#" + std::to_string(ids.size()) + ")"));
    if (own.second) {
      for (auto* f : versionsOf(choice.chosen)) {
        wanted.push_back({f, ASTString(own.first->second + f->id().substr(id.size()))});
      }
    }
    call->id(ASTString(own.first->second));
    call->rehash();
  }
  _matches.clear();
  return wanted;
}

FunctionI* Isolation::addCopy(const WantedCopy& wanted) {
  FunctionI* fi = copy_function(_env, wanted.original);
  fi->id(wanted.id);
  fi->ann().removeCall(_env.constants.ann.doc_comment);
  _model->addItem(fi);
  _model->registerFn(_env, fi, true);
  return fi;
}

/// With \a chosen itself, and its reifications
std::vector<FunctionI*> Isolation::versionsOf(const FunctionI* chosen) const {
  ASTString reifId = _env.reifyId(chosen->id());
  ASTString impId = EnvI::halfReifyId(chosen->id());
  std::vector<FunctionI*> versions;
  for (auto* f : _functions) {
    bool isReification = f->id() == reifId || f->id() == impId;
    if ((f->id() == chosen->id() || isReification) && can_be_copied(f) &&
        f->paramCount() == chosen->paramCount() + (isReification ? 1 : 0) &&
        (is_version(_env, f, chosen) || (isReification && f->isPolymorphic()))) {
      versions.push_back(f);
    }
  }
  return versions;
}

}  // namespace MiniZinc
