// The merge operator and the compaction filters. Both apply the edits that
// wcverifier/edits.py describes.
#pragma once

#include <rocksdb/compaction_filter.h>
#include <rocksdb/merge_operator.h>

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

class EditOperator : public MergeOperator {
 public:
  const char* Name() const override { return "EditOperator"; }

  bool FullMergeV3(const MergeOperationInputV3& input,
                   MergeOperationOutputV3* output) const override {
    Record record;
    if (const auto* plain = std::get_if<Slice>(&input.existing_value)) {
      record.SetPlain(plain->ToString());
    } else if (const auto* columns =
                   std::get_if<WideColumns>(&input.existing_value)) {
      record.SetEntity(*columns);
    }
    for (const Slice& operand : input.operand_list) {
      for (const std::string& edit : Split(operand.ToString(), ',')) {
        record.Apply(edit);
      }
    }
    if (record.is_plain) {
      output->new_value = record.Read("");
    } else {
      output->new_value = record.Changed();
    }
    return true;
  }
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

#ifdef WITH_FILTER_V4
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
    Record record;
    if (!columns) {
      record.SetPlain(value->ToString());
      return Decide(key, record, new_value, new_columns, skip_until);
    }
    std::map<std::string, size_t> numbers;
    for (size_t i = 0; i < columns->NumColumns(); ++i) {
      numbers[columns->Name(i).ToString()] = i;
      record.columns[columns->Name(i).ToString()];
      filter_plan.blob_columns += columns->IsInBlobFile(i);
    }
    // It ignores errors, as a careless filter would. The slices are looked at
    // again in the end, since all must last that long.
    std::vector<std::pair<Slice, std::string>> fetched;
    record.fetch = [&](const std::string& name) {
      Slice column;
      if (!columns->GetValue(numbers.at(name), &column).ok()) column.clear();
      return fetched.emplace_back(column, column.ToString()).second;
    };
    const Decision decision =
        Decide(key, record, new_value, new_columns, skip_until);
    size_t expected = 0;
    for (const auto& [name, number] : numbers) {
      if (number != expected++) filter_plan.reports.push_back("out of order");
      if (record.columns.count(name)) columns->Keep(number);
    }
    for (const auto& [slice, copy] : fetched) {
      if (slice != copy) filter_plan.reports.push_back("a slice changed");
    }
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
#ifdef WITH_FILTER_V4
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
