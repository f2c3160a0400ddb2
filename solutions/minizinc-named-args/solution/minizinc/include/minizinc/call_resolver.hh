/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#pragma once

#include <minizinc/astmap.hh>
#include <minizinc/isolation.hh>
#include <minizinc/namesakes.hh>
#include <minizinc/overload.hh>
#include <minizinc/typecheck.hh>

#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace MiniZinc {

/// Turns calls with named or omitted arguments into positional calls, as they are type checked
///
/// A call is resolved once, by the types that its arguments have where it is written. Each omitted
/// argument becomes a new copy of the default, bound in the global scope. So specialisation,
/// flattening and output only ever see positional calls.
///
/// The parser stores a default as the right hand side of its parameter. Everywhere else that means
/// the parameter's current value, so the defaults are taken off while the resolver exists.
class CallResolver {
public:
  /// How the current phase of type checking types what a call turns out to need
  struct Typing {
    std::function<void(FunctionI*)> signature;
    std::function<void(Expression*)> value;
  };
  Typing typing;

  CallResolver(EnvI& env, Model* m, TopoSorter& ts, const std::vector<FunctionI*>& functions);
  ~CallResolver();
  CallResolver(const CallResolver&) = delete;
  CallResolver& operator=(const CallResolver&) = delete;

  /// Whether any function has a default
  bool hasDefaults() const { return !_withDefaults.empty(); }
  /// Register \a fi, whose types are now known
  void declare(FunctionI* fi) { _namesakes.declare(fi); }
  /// Make \a call positional and complete. Its arguments must have been typed.
  /// \return The function to call, or nullptr if the model's own overloading is to find it
  FunctionI* resolve(Call* call);
  /// Check the defaults of \a fi, which no call may have used
  void checkDefaults(FunctionI* fi);
  /// To be called when the whole model is typed, and before it is specialised
  void finish() { _isolation.finish(); }

private:
  Overload& overload(FunctionI* fi);
  const std::vector<Overload*>& overloads(const ASTString& id);
  void typeSignatures(const std::vector<Overload*>& all, unsigned int paramCount);
  bool isPlainCall(const Call* call, const std::vector<Overload*>& all);
  bool isReplaced(FunctionI* fi) const;
  Overload::Binding choose(Call* call, const std::vector<Overload*>& all);
  Expression* instantiateDefault(Overload& owner, unsigned int param);
  void pin(Call* call, Overload* chosen, const std::vector<Overload*>& all);

  EnvI& _env;
  Model* _model;
  TopoSorter& _ts;
  const std::vector<FunctionI*>& _functions;
  Namesakes _namesakes;
  Isolation _isolation;
  std::unordered_map<FunctionI*, Overload> _overloads;
  std::vector<Overload*> _withDefaults;
  /// By source identifier. These are filled on first use, which most models never make.
  ManagedASTStringMap<std::vector<FunctionI*>> _functionsById;
  ManagedASTStringMap<std::vector<Overload*>> _byId;
  /// The identifiers for which even a positional call may have to be resolved
  ManagedASTStringMap<bool> _isSpecial;
  /// The parameters whose defaults are being instantiated
  std::unordered_set<VarDecl*> _open;
};

/// Remove the defaults from the functions of \a m, so that their parameters can take values
void remove_defaults(Model* m);

}  // namespace MiniZinc
