/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/call_resolver.hh>
#include <minizinc/copy.hh>
#include <minizinc/flatten_internal.hh>
#include <minizinc/named_argument.hh>
#include <minizinc/prettyprinter.hh>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace MiniZinc {

namespace {

using Binding = Overload::Binding;

/// The call, with the types of its arguments in place of their values
std::string describe(EnvI& env, const Call* call) {
  std::ostringstream oss;
  oss << "`" << call->id() << "(";
  for (unsigned int i = 0; i < call->argCount(); i++) {
    oss << (i == 0 ? "" : ", ");
    if (const VarDecl* named = as_named_argument(call->arg(i))) {
      oss << Printer::quoteId(named->id()->v()) << ": ";
    }
    oss << Expression::type(argument_value(call, i)).toString(env);
  }
  oss << ")'";
  return oss.str();
}

/// Bind the identifiers of \a e in the global scope of the sorted model
void bind_globally(EnvI& env, TopoSorter& ts, Expression* e) {
  // Local declarations take no part in the order, and a caller may be iterating over it
  TopoSorter::Decls locals;
  std::swap(locals, ts.decls);
  ts.run(env, e);
  std::swap(locals, ts.decls);
  for (auto& local : locals) {
    auto* vd = Expression::cast<VarDecl>(local());
    vd->payload(0);
    ts.pos.erase(vd);
  }
}

}  // namespace

CallResolver::CallResolver(EnvI& env, Model* m, TopoSorter& ts,
                           const std::vector<FunctionI*>& functions)
    : _env(env),
      _model(m),
      _ts(ts),
      _functions(functions),
      _namesakes(env, m, functions),
      _isolation(env, m, functions) {
  for (auto* fi : functions) {
    unsigned int count = fi->paramCount();
    if (count > 0 && fi->param(count - 1)->e() != nullptr) {
      Overload& owner = overload(fi);
      for (unsigned int i = 0; i < count; i++) {
        if (Expression* value = fi->param(i)->e()) {
          owner.defaults.emplace_back(value);
          fi->param(i)->e(nullptr);
        }
      }
      _withDefaults.push_back(&owner);
      _isSpecial[fi->id()] = true;
    }
    if (!_namesakes.rivals(fi).empty()) {
      _isSpecial[fi->id()] = true;
    }
  }
}

CallResolver::~CallResolver() {
  for (auto* owner : _withDefaults) {
    for (unsigned int i = owner->requiredCount(); i < owner->fi->paramCount(); i++) {
      owner->fi->param(i)->e(owner->defaultOf(i));
    }
  }
}

FunctionI* CallResolver::resolve(Call* call) {
  if (call->decl() != nullptr) {
    return _isolation.match(call);
  }
  if (!has_named_argument(call) && _isSpecial.count(call->id()) == 0) {
    return nullptr;
  }
  GCLock lock;
  const std::vector<Overload*>& all = overloads(call->id());
  if (isPlainCall(call, all)) {
    return nullptr;
  }
  Binding binding = choose(call, all);
  FunctionI* fi = binding.overload->fi;
  std::vector<Expression*> args(fi->paramCount(), nullptr);
  for (unsigned int i = 0; i < call->argCount(); i++) {
    args[binding.params[i]] = argument_value(call, i);
  }
  for (unsigned int i = 0; i < args.size(); i++) {
    if (args[i] == nullptr) {
      args[i] = instantiateDefault(*binding.overload, i);
    }
  }
  call->id(fi->id());
  call->args(args);
  if (all.size() > 1) {
    pin(call, binding.overload, all);
  }
  call->rehash();
  return _isolation.match(call);
}

void CallResolver::checkDefaults(FunctionI* fi) {
  auto it = _overloads.find(fi);
  if (it != _overloads.end()) {
    GCLock lock;
    for (unsigned int i = it->second.requiredCount(); i < fi->paramCount(); i++) {
      instantiateDefault(it->second, i);
    }
  }
}

Overload& CallResolver::overload(FunctionI* fi) {
  return _overloads.emplace(fi, Overload(fi)).first->second;
}

const std::vector<Overload*>& CallResolver::overloads(const ASTString& id) {
  if (_functionsById.empty()) {
    for (auto* fi : _functions) {
      _functionsById[Namesakes::sourceId(fi)].push_back(fi);
    }
  }
  std::vector<Overload*>& all = _byId[id];
  if (all.empty()) {
    const std::vector<FunctionI*>& functions = _functionsById[id];
    for (auto* fi : functions) {
      all.push_back(&overload(fi));
      if (fi->ann().containsCall(_env.constants.ann.mzn_add_annotated_expression)) {
        // This annotation stands for a function that also takes the annotated expression
        all.back()->isNameable = std::any_of(functions.begin(), functions.end(), [&](FunctionI* f) {
          return f->ti() == fi->ti() && f->e() != nullptr;
        });
      }
    }
  }
  return all;
}

void CallResolver::typeSignatures(const std::vector<Overload*>& all, unsigned int paramCount) {
  for (const auto* candidate : all) {
    if (candidate->fi->paramCount() == paramCount) {
      typing.signature(candidate->fi);
      for (auto* rival : _namesakes.rivals(candidate->fi)) {
        typing.signature(rival);
      }
    }
  }
}

/// Whether the model's own overloading decides \a call, or else explains what is wrong with it
bool CallResolver::isPlainCall(const Call* call, const std::vector<Overload*>& all) {
  if (has_named_argument(call)) {
    return all.empty();
  }
  typeSignatures(all, call->argCount());
  bool hasDefault = false;
  for (const auto* candidate : all) {
    bool isNamesake = candidate->fi->id() != call->id();
    if (isNamesake && candidate->fi->paramCount() == call->argCount()) {
      return false;
    }
    hasDefault = hasDefault || !candidate->defaults.empty();
  }
  return !hasDefault || _model->matchFn(_env, call->id(), argument_types(call), true) != nullptr;
}

/// Whether another function took the place of \a fi, as a definition does that of its declaration
bool CallResolver::isReplaced(FunctionI* fi) const {
  std::vector<Type> types(fi->paramCount());
  for (unsigned int i = 0; i < types.size(); i++) {
    types[i] = fi->param(i)->type();
  }
  FunctionI* registered = _model->matchFn(_env, fi->id(), types, true);
  return registered != nullptr && registered != fi && same_parameter_types(registered, fi);
}

Binding CallResolver::choose(Call* call, const std::vector<Overload*>& all) {
  std::vector<Binding> fitting;
  std::vector<Binding> rejected;
  for (auto* candidate : all) {
    Binding binding = candidate->bind(call);
    if (binding.problem.empty()) {
      typeSignatures(all, candidate->fi->paramCount());
      if (all.size() > 1 && isReplaced(candidate->fi)) {
        continue;
      }
      candidate->matchTypes(_env, call, binding);
    }
    (binding.problem.empty() ? fitting : rejected).push_back(std::move(binding));
  }
  std::vector<Binding> best = best_bindings(_env, std::move(fitting));
  if (best.size() == 1) {
    return best[0];
  }
  std::ostringstream oss;
  if (best.empty()) {
    oss << "no function or predicate with this signature found: " << describe(_env, call)
        << "\nCannot use the following functions or predicates with the same identifier:\n";
    for (const auto& binding : rejected) {
      oss << binding.overload->signature(_env) << "\n    (" << binding.problem << ")\n";
    }
  } else {
    oss << "ambiguous call " << describe(_env, call)
        << "\nName or add an argument, to choose between these functions or predicates:\n";
    for (const auto& binding : best) {
      oss << binding.overload->signature(_env) << "\n    (defined in "
          << binding.overload->fi->loc().toString() << ")\n";
    }
  }
  throw TypeError(_env, Expression::loc(call), oss.str());
}

Expression* CallResolver::instantiateDefault(Overload& owner, unsigned int param) {
  VarDecl* vd = owner.fi->param(param);
  auto fail = [&](const std::string& problem) {
    std::ostringstream oss;
    oss << "default value of `" << vd->id()->str() << "' " << problem;
    return TypeError(_env, Expression::loc(vd), oss.str());
  };
  if (!_open.insert(vd).second) {
    throw fail("has a circular definition");
  }
  Expression* value = copy(_env, owner.defaultOf(param));
  bind_globally(_env, _ts, value);
  typing.value(value);
  _open.erase(vd);
  if (!owner.accepts(_env, param, Expression::type(value))) {
    throw fail("has invalid type-inst: expected `" + vd->type().toString(_env) + "', actual `" +
               Expression::type(value).toString(_env) + "'");
  }
  return value;
}

/// Keep the positional \a call from the overloads that are no versions of \a chosen
void CallResolver::pin(Call* call, Overload* chosen, const std::vector<Overload*>& all) {
  FunctionI* fi = chosen->fi;
  if (_model->matchFn(_env, call->id(), argument_types(call), true) != fi) {
    for (unsigned int i = 0; i < call->argCount(); i++) {
      Type given = Expression::type(call->arg(i));
      Type expected = fi->param(i)->type();
      if (!given.isbot() && !Model::FnEntry::checkPoly(_env, expected) &&
          (given.bt() != expected.bt() || given.dim() != expected.dim() || given.structBT())) {
        call->arg(i, add_coercion(_env, _model, call->arg(i), expected)());
      }
    }
  }
  std::vector<Overload*> others;
  std::copy_if(all.begin(), all.end(), std::back_inserter(others), [&](const Overload* other) {
    return other->fi->id() == fi->id() && other->fi->paramCount() == fi->paramCount() &&
           !isReplaced(other->fi);
  });
  _isolation.consider(call, chosen, others);
}

void remove_defaults(Model* m) {
  for (auto& fi : m->functions()) {
    for (unsigned int i = 0; i < fi.paramCount(); i++) {
      fi.param(i)->e(nullptr);
    }
  }
}

}  // namespace MiniZinc
