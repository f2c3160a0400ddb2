/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/flatten_internal.hh>
#include <minizinc/named_argument.hh>
#include <minizinc/namesakes.hh>
#include <minizinc/overload.hh>
#include <minizinc/prettyprinter.hh>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace MiniZinc {

namespace {

using Binding = Overload::Binding;

/// Gives access to the instances that a model would register for a function
class InstanceTable : public Model {
public:
  using Model::addPolymorphicInstances;
};

unsigned int parameter_index(const FunctionI* fi, const ASTString& name) {
  unsigned int i = 0;
  while (i < fi->paramCount() &&
         !(fi->param(i)->id()->hasStr() && fi->param(i)->id()->v() == name)) {
    i++;
  }
  return i;
}

/// Instances exist only for numbers, Booleans and sets. Other types take the variable's place here.
Type standing_for(EnvI& env, const Type& declared, Type given) {
  if (declared.bt() != Type::BT_TOP || given.isbot()) {
    return declared;
  }
  if (declared.isvar() && given.structBT()) {
    given.mkVar(env);
  }
  return given;
}

bool is_as_specific(EnvI& env, const Binding& a, const Binding& b) {
  for (size_t i = 0; i < a.params.size(); i++) {
    if (!env.isSubtype(a.types[i], b.types[i], true)) {
      return false;
    }
  }
  return true;
}

bool is_better(EnvI& env, const Binding& a, const Binding& b) {
  if (a.usesDefaults() != b.usesDefaults()) {
    return b.usesDefaults();
  }
  if (!is_as_specific(env, a, b)) {
    return false;
  }
  return !is_as_specific(env, b, a) ||
         (!a.overload->fi->isPolymorphic() && b.overload->fi->isPolymorphic());
}

bool is_same_positional_call(const Binding& a, const Binding& b) {
  return !a.usesDefaults() && a.overload->fi->id() == b.overload->fi->id() && a.params == b.params;
}

}  // namespace

std::vector<Type> argument_types(const Call* call) {
  std::vector<Type> types;
  for (unsigned int i = 0; i < call->argCount(); i++) {
    types.push_back(Expression::type(argument_value(call, i)));
  }
  return types;
}

Binding Overload::bind(const Call* call) {
  Binding binding;
  binding.overload = this;
  auto fail = [&](const std::string& problem) {
    binding.problem = problem;
    return binding;
  };
  auto isBound = [&](unsigned int param) {
    return std::find(binding.params.begin(), binding.params.end(), param) != binding.params.end();
  };
  for (unsigned int i = 0; i < call->argCount(); i++) {
    const VarDecl* named = as_named_argument(call->arg(i));
    unsigned int param = named == nullptr ? i : parameter_index(fi, named->id()->v());
    if (named != nullptr && !isNameable) {
      return fail("has no body, so its arguments cannot be named");
    }
    if (param == fi->paramCount()) {
      return fail(named == nullptr
                      ? "has only " + std::to_string(param) + " parameter" + (param == 1 ? "" : "s")
                      : "has no parameter `" + std::string(named->id()->v().c_str()) + "'");
    }
    if (isBound(param)) {
      return fail("argument " + parameterName(param) + " is given both by position and by name");
    }
    binding.params.push_back(param);
  }
  for (unsigned int param = 0; param < requiredCount(); param++) {
    if (!isBound(param)) {
      return fail("argument " + parameterName(param) + " is missing");
    }
  }
  return binding;
}

void Overload::matchTypes(EnvI& env, const Call* call, Binding& binding) {
  std::vector<Type> given = argument_types(call);
  binding.instance = instanceFor(env, given, binding.params, true);
  for (size_t i = 0; i < given.size(); i++) {
    unsigned int param = binding.params[i];
    if (binding.instance != nullptr) {
      binding.types.push_back(standing_for(env, binding.instance->t[param], given[i]));
    } else if (!accepts(env, param, given[i])) {
      binding.problem = "argument " + parameterName(param) + " expects type " +
                        fi->param(param)->type().toString(env) + ", but type " +
                        given[i].toString(env) + " given";
      return;
    }
  }
  if (binding.instance == nullptr) {
    binding.problem = "no value of its type-inst variables fits all arguments";
  }
}

const Model::FnEntry* Overload::instanceFor(EnvI& env, const std::vector<Type>& types,
                                            bool strictEnums) {
  std::vector<unsigned int> params(types.size());
  std::iota(params.begin(), params.end(), 0);
  return instanceFor(env, types, params, strictEnums);
}

const Model::FnEntry* Overload::instanceFor(EnvI& env, const std::vector<Type>& types,
                                            const std::vector<unsigned int>& params,
                                            bool strictEnums) {
  for (const auto& instance : instances(env)) {
    auto fits = [&](const Type& given, unsigned int param) {
      return env.isSubtype(given, instance.t[param], strictEnums);
    };
    if (std::equal(types.begin(), types.end(), params.begin(), fits)) {
      return &instance;
    }
  }
  return nullptr;
}

bool Overload::accepts(EnvI& env, unsigned int i, const Type& t) {
  const auto& all = instances(env);
  return std::any_of(all.begin(), all.end(), [&](const Model::FnEntry& instance) {
    return env.isSubtype(t, instance.t[i], true);
  });
}

std::string Overload::signature(EnvI& env) const {
  std::ostringstream oss;
  Printer printer(oss, 0, false, &env);
  oss << Printer::quoteId(Namesakes::sourceId(fi)) << "(";
  for (unsigned int i = 0; i < fi->paramCount(); i++) {
    oss << (i == 0 ? "" : ", ");
    printer.print(fi->param(i));
    if (Expression* value = defaultOf(i)) {
      oss << " = ";
      printer.print(value);
    }
  }
  oss << ")";
  return oss.str();
}

const std::vector<Model::FnEntry>& Overload::instances(EnvI& env) {
  if (_instances.empty()) {
    Model::FnEntry declared(env, fi);
    InstanceTable::addPolymorphicInstances(env, declared, _instances);
    std::sort(_instances.begin(), _instances.end(),
              [&](const Model::FnEntry& a, const Model::FnEntry& b) {
                return Model::FnEntry::compare(env, a, b);
              });
  }
  return _instances;
}

std::string Overload::parameterName(unsigned int i) const {
  const Id* ident = fi->param(i)->id();
  return ident->hasStr() && !ident->v().empty() ? "`" + std::string(ident->v().c_str()) + "'"
                                                : std::to_string(i + 1);
}

std::vector<Binding> best_bindings(EnvI& env, std::vector<Binding> bindings) {
  if (bindings.size() < 2) {
    return bindings;
  }
  std::vector<Binding> best;
  for (const auto& binding : bindings) {
    auto beatsIt = [&](const Binding& other) { return is_better(env, other, binding); };
    if (std::none_of(bindings.begin(), bindings.end(), beatsIt)) {
      best.push_back(binding);
    }
  }
  auto spellsFirst = [&](const Binding& other) { return is_same_positional_call(best[0], other); };
  if (std::all_of(best.begin(), best.end(), spellsFirst)) {
    // The names change nothing, so choose as a positional call would
    return {*std::min_element(best.begin(), best.end(), [&](const Binding& a, const Binding& b) {
      return Model::FnEntry::compare(env, *a.instance, *b.instance);
    })};
  }
  return best;
}

}  // namespace MiniZinc
