/* -*- mode: C++; c-basic-offset: 2; indent-tabs-mode: nil -*- */

/* This Source Code Form is subject to the terms of the Mozilla Public
 * License, v. 2.0. If a copy of the MPL was not distributed with this
 * file, You can obtain one at http://mozilla.org/MPL/2.0/. */

#include <minizinc/astiterator.hh>
#include <minizinc/namesakes.hh>

#include <algorithm>

namespace MiniZinc {

namespace {

const char* const NAMES_START = "@(";

/// The length of the _reif or _imp that \a fi's identifier ends in, or 0
size_t reification_suffix_length(const FunctionI* fi) {
  if (fi->paramCount() > 0) {
    for (const std::string suffix : {"_reif", "_imp"}) {
      if (fi->id().endsWith(suffix)) {
        return suffix.size();
      }
    }
  }
  return 0;
}

std::string parameter_names(const FunctionI* fi, unsigned int count) {
  std::string names;
  for (unsigned int i = 0; i < count; i++) {
    const Id* ident = fi->param(i)->id();
    names += i == 0 ? "" : ",";
    for (char c : std::string(ident->hasStr() && !ident->v().empty() ? ident->v().c_str() : "_")) {
      // A quoted name may hold a comma
      names += c == ',' ? "%c" : c == '%' ? "%p" : std::string(1, c);
    }
  }
  return names;
}

/// Unlike FunctionI::isPolymorphic, this works before the parameters are typed
bool has_ti_variable(const FunctionI* fi) {
  class Find : public EVisitor {
  public:
    bool found = false;
    void vTIId(const TIId* /*tiid*/) { found = true; }
  } find;
  for (unsigned int i = 0; i < fi->paramCount(); i++) {
    bottom_up(find, fi->param(i)->ti());
  }
  return find.found;
}

bool can_have_namesakes(const FunctionI* fi) {
  // Operators cannot be called by name, and a polymorphic function replaces one of the same type
  return !fi->fromStdLib() && fi->e() != nullptr && !fi->id().beginsWith("'") &&
         !has_ti_variable(fi);
}

}  // namespace

bool same_parameter_types(const FunctionI* f, const FunctionI* g) {
  bool same = f->paramCount() == g->paramCount();
  for (unsigned int i = 0; same && i < f->paramCount(); i++) {
    same = f->param(i)->type() == g->param(i)->type();
  }
  return same;
}

Namesakes::Namesakes(EnvI& env, Model* m, const std::vector<FunctionI*>& functions)
    : _env(env), _model(m) {
  std::vector<std::pair<FunctionI*, Group*>> members;
  for (auto* fi : functions) {
    if (can_have_namesakes(fi)) {
      size_t suffixLength = reification_suffix_length(fi);
      std::string id = fi->id().substr(0, fi->id().size() - suffixLength);
      unsigned int paramCount = fi->paramCount() - (suffixLength > 0 ? 1 : 0);
      Group& group = _groups[{id, paramCount}];
      group.id = id;
      group.paramCount = paramCount;
      if (suffixLength == 0) {
        group.rivals.push_back(fi);
      }
      members.emplace_back(fi, &group);
    }
  }
  for (const auto& member : members) {
    const Group& group = *member.second;
    auto differs = [&](const FunctionI* rival) {
      return parameter_names(rival, group.paramCount) !=
             parameter_names(group.rivals[0], group.paramCount);
    };
    if (group.rivals.size() > 1 && std::any_of(group.rivals.begin(), group.rivals.end(), differs)) {
      _groupOf.insert(member);
    }
  }
}

void Namesakes::declare(FunctionI* fi) {
  auto it = _groupOf.find(fi);
  if (it == _groupOf.end()) {
    registerFn(fi);
    return;
  }
  Group& group = *it->second;
  if (std::find(group.declared.begin(), group.declared.end(), fi) != group.declared.end()) {
    return;
  }
  group.declared.push_back(fi);
  std::vector<FunctionI*> ready({fi});
  if (reification_suffix_length(fi) == 0 && ++group.declaredRivals == group.rivals.size()) {
    findNamesakes(group);
    ready = group.declared;
  }
  if (group.declaredRivals == group.rivals.size()) {
    for (auto* member : ready) {
      rename(group, member);
      registerFn(member);
    }
  }
}

const std::vector<FunctionI*>& Namesakes::rivals(FunctionI* fi) const {
  static const std::vector<FunctionI*> none;
  auto it = _groupOf.find(fi);
  return it == _groupOf.end() ? none : it->second->rivals;
}

void Namesakes::findNamesakes(Group& group) {
  for (const auto* f : group.rivals) {
    std::string names = parameter_names(f, group.paramCount);
    for (const auto* g : group.rivals) {
      if (same_parameter_types(f, g) && names != parameter_names(g, group.paramCount)) {
        group.apart.insert(names);
      }
    }
  }
}

void Namesakes::rename(const Group& group, FunctionI* fi) {
  std::string names = parameter_names(fi, group.paramCount);
  if (group.apart.count(names) > 0) {
    GCLock lock;
    fi->id(ASTString(group.id + NAMES_START + names + ")" + fi->id().substr(group.id.size())));
  }
}

void Namesakes::registerFn(FunctionI* fi) {
  _model->registerFn(_env, fi);
  _model->sortFn(_env, fi);
}

ASTString Namesakes::sourceId(const FunctionI* fi) {
  if (fi->id().find('@') == std::string::npos) {
    return fi->id();
  }
  std::string id(fi->id().c_str());
  size_t start = id.find(NAMES_START);
  size_t end = id.rfind(')');
  if (start == std::string::npos || end == std::string::npos) {
    return fi->id();
  }
  GCLock lock;
  return ASTString(id.substr(0, start) + id.substr(end + 1));
}

void Namesakes::restoreSourceIds(Model* m) {
  class Restore : public ItemVisitor {
  public:
    static void vFunctionI(FunctionI* fi) { fi->id(sourceId(fi)); }
  } restore;
  iter_items(restore, m);
}

}  // namespace MiniZinc
