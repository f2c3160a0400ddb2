/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/model.hh>

#include <string>
#include <vector>

namespace MiniZinc {

/// A function, as a call with named or omitted arguments sees it
class Overload {
public:
  /// How a call's arguments are given to an overload's parameters
  struct Binding {
    Overload* overload = nullptr;
    /// For each written argument, the index of its parameter
    std::vector<unsigned int> params;
    /// The most specific instance of the overload that accepts the arguments' types
    const Model::FnEntry* instance = nullptr;
    /// For each written argument, the type of its parameter in this call
    std::vector<Type> types;
    /// Why the call cannot use the overload, or empty
    std::string problem;

    bool usesDefaults() const { return params.size() < overload->fi->paramCount(); }
  };

  FunctionI* fi;
  /// The defaults of the last parameters, as they were parsed
  std::vector<KeepAlive> defaults;
  /// Whether calls may name the parameters
  bool isNameable;

  explicit Overload(FunctionI* fi0) : fi(fi0), isNameable(fi0->e() != nullptr) {}

  /// The number of parameters that have no default
  unsigned int requiredCount() const {
    return fi->paramCount() - static_cast<unsigned int>(defaults.size());
  }
  /// The default of parameter \a i, or nullptr
  Expression* defaultOf(unsigned int i) const {
    return i < requiredCount() ? nullptr : defaults[i - requiredCount()]();
  }

  /// Bind the arguments of \a call by position and name. This needs no types.
  Binding bind(const Call* call);
  /// Complete \a binding with an instance, or else with a problem
  void matchTypes(EnvI& env, const Call* call, Binding& binding);
  /// The most specific instance that takes positional arguments of \a types, or nullptr
  const Model::FnEntry* instanceFor(EnvI& env, const std::vector<Type>& types, bool strictEnums);
  /// Whether parameter \a i can take an argument of type \a t
  bool accepts(EnvI& env, unsigned int i, const Type& t);
  /// The declaration with its defaults, on one line
  std::string signature(EnvI& env) const;

private:
  /// The parameters' types for each value of the type-inst variables, most specific first
  const std::vector<Model::FnEntry>& instances(EnvI& env);
  /// The first of them whose parameters \a params take arguments of \a types, or nullptr
  const Model::FnEntry* instanceFor(EnvI& env, const std::vector<Type>& types,
                                    const std::vector<unsigned int>& params, bool strictEnums);
  std::string parameterName(unsigned int i) const;

  std::vector<Model::FnEntry> _instances;
};

/// The types of the arguments of \a call, as they are written
std::vector<Type> argument_types(const Call* call);

/// Return the best of \a bindings, which all fit a call. More than one make the call ambiguous.
std::vector<Overload::Binding> best_bindings(EnvI& env, std::vector<Overload::Binding> bindings);

}  // namespace MiniZinc
