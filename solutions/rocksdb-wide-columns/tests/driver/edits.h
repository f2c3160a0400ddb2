// The merge operator and the compaction filters. Both apply the edits that
// wcverifier/edits.py describes.
#pragma once

#include <rocksdb/compaction_filter.h>
#include <rocksdb/merge_operator.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "text.h"

using NewColumns = std::vector<std::pair<std::string, std::string>>;

struct Record {
  // No value: the column is unchanged, and has not been read yet.
  std::map<std::string, std::optional<std::string>> columns;
  std::function<std::string(const std::string&)> fetch;
  bool is_plain = false;
  Words seen;

  void SetPlain(std::string value) {
    columns = {{"", std::move(value)}};
    is_plain = true;
  }

  void SetEntity(const WideColumns& given) {
    for (const WideColumn& column : given) {
      columns[column.name().ToString()] = column.value().ToString();
    }
  }

  std::string Read(const std::string& name) const {
    const auto it = columns.find(name);
    if (it == columns.end()) return "";
    return it->second ? *it->second : fetch(name);
  }

  std::string Digest() const {
    Words shown;
    for (const auto& column : columns) {
      shown.push_back(column.first + "=" + Show(Slice(Read(column.first))));
    }
    return Show(Slice(Join(shown, ",")));
  }

  void Apply(const std::string& edit) {
    if (edit == "same") return;
    if (edit == "plain") return SetPlain(Digest() + Read(""));
    const size_t at = edit.find_first_of("=-+~<?");
    const std::string name = edit.substr(0, at), rest = edit.substr(at + 1);
    if (edit[at] == '?') return seen.push_back(Show(Slice(Read(name))));
    is_plain = false;
    if (edit[at] == '-') {
      columns.erase(name);
      return;
    }
    std::string value = edit[at] == '='   ? ValueOf(rest)
                        : edit[at] == '+' ? Digest()
                        : edit[at] == '<' ? Read(rest)
                                          : Read(name);
    if (edit[at] == '~' && !value.empty()) value.back() ^= 1;
    columns[name] = value;
  }

  NewColumns Changed() const {
    NewColumns changed;
    for (const auto& [name, value] : columns) {
      if (value) changed.emplace_back(name, *value);
    }
    return changed;
  }
};

#ifdef WITH_V4
// It ignores errors, as a careless operator or filter would.
class LazyRecord : public Record {
 public:
  explicit LazyRecord(WideColumnResolver& resolver) : resolver_(resolver) {
    for (size_t i = 0; i < resolver.NumColumns(); ++i) {
      numbers_[resolver.Name(i).ToString()] = i;
      columns[resolver.Name(i).ToString()];
    }
    fetch = [this](const std::string& name) {
      Slice value;
      if (!resolver_.GetValue(numbers_.at(name), &value).ok()) value.clear();
      return fetched_.emplace_back(value, value.ToString()).second;
    };
  }

  // Keeps every column that is left, even those that have a new value. Returns
  // whether the columns were in order, and the slices have lasted.
  bool Finish() {
    bool is_sound = true;
    size_t expected = 0;
    for (const auto& [name, number] : numbers_) {
      is_sound &= number == expected++;
      if (columns.count(name)) resolver_.Keep(number);
    }
    for (const auto& [slice, copy] : fetched_) is_sound &= slice == copy;
    return is_sound;
  }

 private:
  WideColumnResolver& resolver_;
  std::map<std::string, size_t> numbers_;
  std::vector<std::pair<Slice, std::string>> fetched_;
};
#endif

class EditOperator : public MergeOperator {
 public:
  explicit EditOperator(bool is_lazy) : is_lazy_(is_lazy) {}
  const char* Name() const override { return "EditOperator"; }

  bool FullMergeV3(const MergeOperationInputV3& input,
                   MergeOperationOutputV3* output) const override {
    Record record;
    if (const auto* plain = std::get_if<Slice>(&input.existing_value)) {
      if (input.operand_list == std::vector<Slice>{"same"}) {
        output->new_value = *plain;
        return true;
      }
      record.SetPlain(plain->ToString());
    } else if (const auto* columns =
                   std::get_if<WideColumns>(&input.existing_value)) {
      record.SetEntity(*columns);
    }
    Merge(record, input.operand_list, output);
    return true;
  }

#ifdef WITH_V4
  bool FullMergeV4(const Slice& key, WideColumnResolver* columns,
                   const std::vector<Slice>& operands, Logger* logger,
                   MergeOperationOutputV3* output) const override {
    if (!is_lazy_) {
      return MergeOperator::FullMergeV4(key, columns, operands, logger, output);
    }
    LazyRecord record(*columns);
    Merge(record, operands, output);
    if (auto* changed = std::get_if<NewColumns>(&output->new_value)) {
      // The library must sort them.
      std::reverse(changed->begin(), changed->end());
    }
    return record.Finish();
  }
#endif

 private:
  static void Merge(Record& record, const std::vector<Slice>& operands,
                    MergeOperationOutputV3* output) {
    for (const Slice& operand : operands) {
      for (const std::string& edit : Split(operand.ToString(), ',')) {
        record.Apply(edit);
      }
    }
    if (record.is_plain) {
      output->new_value = record.Read("");
    } else {
      output->new_value = record.Changed();
    }
  }

  [[maybe_unused]] const bool is_lazy_;
};

struct FilterPlan {
  std::string api;
  std::map<std::string, Words> edits_by_key;
  Words reports;
  // What FilterV4 was shown.
  size_t operands = 0;
  size_t blob_columns = 0;
};

// No filter runs while `api` is empty.
inline FilterPlan filter_plan;

class FilterOfV3 : public CompactionFilter {
 public:
  const char* Name() const override { return "Filter"; }

  Decision FilterV3(int, const Slice& key, ValueType type, const Slice* value,
                    const WideColumns* columns, std::string* new_value,
                    NewColumns* new_columns,
                    std::string* skip_until) const override {
    if (type == ValueType::kMergeOperand) return Decision::kKeep;
    Record record;
    columns ? record.SetEntity(*columns) : record.SetPlain(value->ToString());
    return Decide(key, record, new_value, new_columns, skip_until);
  }

 protected:
  static Decision Decide(const Slice& key, Record& record,
                         std::string* new_value, NewColumns* new_columns,
                         std::string* skip_until) {
    const auto plan = filter_plan.edits_by_key.find(key.ToString());
    if (plan == filter_plan.edits_by_key.end()) return Decision::kKeep;
    Words names;
    for (const auto& column : record.columns) names.push_back(column.first);
    record.seen = {plan->first,
                   record.is_plain ? "plain" : "{" + Join(names, ",") + "}"};
    Decision decision = Decision::kKeep;
    for (const std::string& edit : plan->second) {
      if (edit == "remove") {
        decision = Decision::kRemove;
      } else if (edit[0] == '>') {
        *skip_until = edit.substr(1);
        decision = Decision::kRemoveAndSkipUntil;
      } else if (edit == "whole") {
        for (auto& [name, value] : record.columns) value = record.Read(name);
      } else {
        record.Apply(edit);
        if (edit.back() == '?') continue;
        decision = record.is_plain ? Decision::kChangeValue
                                   : Decision::kChangeWideColumnEntity;
      }
    }
    if (decision == Decision::kChangeValue) *new_value = record.Read("");
    if (decision == Decision::kChangeWideColumnEntity) {
      // The library must sort them.
      const NewColumns changed = record.Changed();
      new_columns->assign(changed.rbegin(), changed.rend());
    }
    filter_plan.reports.push_back(Join(record.seen, " "));
    return decision;
  }
};

#ifdef WITH_V4
class FilterOfV4 : public FilterOfV3 {
 public:
  Decision FilterV4(int, const Slice& key, ValueType type, const Slice* value,
                    WideColumnResolver* columns, std::string* new_value,
                    NewColumns* new_columns,
                    std::string* skip_until) const override {
    if (type == ValueType::kMergeOperand) {
      ++filter_plan.operands;
      return Decision::kKeep;
    }
    if (!columns) {
      return FilterV3(0, key, type, value, nullptr, new_value, new_columns,
                      skip_until);
    }
    for (size_t i = 0; i < columns->NumColumns(); ++i) {
      filter_plan.blob_columns += columns->IsInBlobFile(i);
    }
    LazyRecord record(*columns);
    const Decision decision =
        Decide(key, record, new_value, new_columns, skip_until);
    if (!record.Finish()) filter_plan.reports.push_back("an unsound resolver");
    return decision;
  }
};

// Puts each entity together again as it was, from kept and new columns.
class Rebuilder : public CompactionFilter {
 public:
  const char* Name() const override { return "Rebuilder"; }

  Decision FilterV4(int, const Slice&, ValueType, const Slice*,
                    WideColumnResolver* columns, std::string*,
                    NewColumns* new_columns, std::string*) const override {
    if (!columns) return Decision::kKeep;
    for (size_t i = 0; i < columns->NumColumns(); ++i) {
      Slice value;
      if (i % 2) {
        columns->Keep(i);
      } else if (columns->GetValue(i, &value).ok()) {
        new_columns->emplace_back(columns->Name(i).ToString(),
                                  value.ToString());
      }
    }
    return Decision::kChangeWideColumnEntity;
  }
};
#endif

class FilterFactory : public CompactionFilterFactory {
 public:
  explicit FilterFactory(bool filters_flushes)
      : filters_flushes_(filters_flushes) {}

  const char* Name() const override { return "FilterFactory"; }

  bool ShouldFilterTableFileCreation(
      TableFileCreationReason why) const override {
    return filters_flushes_ || why == TableFileCreationReason::kCompaction;
  }

  std::unique_ptr<CompactionFilter> CreateCompactionFilter(
      const CompactionFilter::Context& context) override {
    const std::string api = context.is_manual_compaction ? filter_plan.api : "";
#ifdef WITH_V4
    if (context.reason != TableFileCreationReason::kCompaction) {
      return std::make_unique<Rebuilder>();
    }
    if (api == "v4") return std::make_unique<FilterOfV4>();
#endif
    return api == "v3" ? std::make_unique<FilterOfV3>() : nullptr;
  }

 private:
  const bool filters_flushes_;
};
