/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/model.hh>
#include <minizinc/overload.hh>

#include <unordered_map>
#include <vector>

namespace MiniZinc {

/// Keeps a call with the overload that was chosen for it, where no coercion can
///
/// Later phases find a function again by the values of its arguments. But <>, {} and [] fit every
/// base type, and f(int, float) takes fixed values from f(var int, int). Such a call goes to copies
/// of the overload and its versions, which have an identifier of their own, such as f@(#0).
class Isolation {
public:
  Isolation(EnvI& env, Model* m, const std::vector<FunctionI*>& functions)
      : _env(env), _model(m), _functions(functions) {}

  /// Isolate the positional \a call, if one of \a others that is no version of \a chosen could win
  void consider(Call* call, Overload* chosen, const std::vector<Overload*>& others);
  /// The function by which to type \a call, or nullptr if it is not isolated
  FunctionI* match(const Call* call) const;
  /// Make the copies, and send the isolated calls to them
  void finish();

private:
  struct Choice {
    KeepAlive call;
    FunctionI* chosen;
  };
  struct WantedCopy {
    FunctionI* original;
    ASTString id;
  };

  /// Give each isolated call the identifier of its copies, and return those
  std::vector<WantedCopy> retargetCalls();
  FunctionI* addCopy(const WantedCopy& wanted);
  std::vector<FunctionI*> versionsOf(const FunctionI* chosen) const;

  EnvI& _env;
  Model* _model;
  const std::vector<FunctionI*>& _functions;
  std::vector<Choice> _choices;
  std::unordered_map<const Call*, FunctionI*> _matches;
};

}  // namespace MiniZinc
