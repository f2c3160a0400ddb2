/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/model.hh>

#include <utility>
#include <vector>

namespace MiniZinc {

/// Keeps a call that passes <>, {} or [] with the overload that was chosen for it
///
/// These values fit every base type, and flattening finds a function again by the values of its
/// arguments. So such a call goes to copies of the overload and its versions, which have an
/// identifier of their own.
class EmptyArguments {
public:
  EmptyArguments(EnvI& env, Model* m, const std::vector<FunctionI*>& functions)
      : _env(env), _model(m), _functions(functions) {}

  /// Give the empty arguments of \a call the types of \a fi, until the model is typed
  void pin(Call* call, FunctionI* fi);
  /// Make the copies, and send the pinned calls to them
  void finish();

private:
  /// A function, and the parameters that are given empty arguments
  using Choice = std::pair<FunctionI*, std::vector<unsigned int>>;
  /// Each function to copy, with the identifier of the copy
  using Copies = std::vector<std::pair<FunctionI*, ASTString>>;

  bool isVersion(const Choice& choice, const FunctionI* f) const;
  ASTString isolate(const Choice& choice, Copies& copies) const;

  EnvI& _env;
  Model* _model;
  const std::vector<FunctionI*>& _functions;
  std::vector<std::pair<KeepAlive, Choice>> _pinned;
};

}  // namespace MiniZinc
