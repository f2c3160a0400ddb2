/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/model.hh>

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace MiniZinc {

/// Registers functions, and sets apart namesakes: those that differ only in their parameters' names
///
/// After type checking, a function is found by its identifier and its types alone. So namesakes get
/// identifiers of their own, such as f@(a,b). Overloads with the same parameter names get the same
/// one, and their _reif and _imp versions follow them.
class Namesakes {
public:
  Namesakes(EnvI& env, Model* m, const std::vector<FunctionI*>& functions);

  /// Register \a fi, whose types are now known. This may wait until its rivals are declared too.
  void declare(FunctionI* fi);
  /// The functions whose types decide the identifier of \a fi
  const std::vector<FunctionI*>& rivals(FunctionI* fi) const;

  /// The identifier that \a fi has in the source
  static ASTString sourceId(const FunctionI* fi);
  /// Give the functions of \a m their source identifiers. It can then be printed, but not compiled.
  static void restoreSourceIds(Model* m);

private:
  /// Functions with one identifier and one number of parameters
  struct Group {
    std::string id;
    unsigned int paramCount = 0;
    std::vector<FunctionI*> rivals;
    /// The rivals and their reifications that are declared so far, in that order
    std::vector<FunctionI*> declared;
    size_t declaredRivals = 0;
    /// The lists of parameter names that are set apart
    std::set<std::string> apart;
  };

  static void findNamesakes(Group& group);
  static void rename(const Group& group, FunctionI* fi);
  void registerFn(FunctionI* fi);

  EnvI& _env;
  Model* _model;
  std::map<std::pair<std::string, unsigned int>, Group> _groups;
  /// Only for groups whose rivals differ in their parameters' names
  std::unordered_map<FunctionI*, Group*> _groupOf;
};

/// Whether the parameters of \a f and \a g have the same types, as overloading compares them
bool same_parameter_types(const FunctionI* f, const FunctionI* g);

}  // namespace MiniZinc
