// Point lookups and iterators. Each gives one item for each key or move.
#pragma once

#include <rocksdb/utilities/write_batch_with_index.h>

#include "database.h"

inline Words GetEach(const std::string& verb, DB& db,
                     const ReadOptions& options, ColumnFamilyHandle* family,
                     const Words& keys) {
  Words items;
  // Used again for each key, as applications do.
  PinnableSlice value;
  PinnableWideColumns entity;
  for (const std::string& key : keys) {
    value.Reset();
    if (verb == "get") {
      items.push_back(Show<Slice>(db.Get(options, family, key, &value), value));
    } else if (verb == "get-entity") {
      const Status status = db.GetEntity(options, family, key, &entity);
      items.push_back(Show(status, entity.columns()));
    } else if (verb == "may-exist") {
      std::string found;
      bool is_found = false;
      const bool may = db.KeyMayExist(options, family, key, &found, &is_found);
      items.push_back(!may       ? "absent"
                      : is_found ? Show(Slice(found))
                                 : "incomplete");
    } else {
      std::vector<PinnableSlice> operands(1000);
      GetMergeOperandsOptions limits;
      limits.expected_max_number_of_operands = operands.size();
      int count = 0;
      const Status status = db.GetMergeOperands(
          options, family, key, operands.data(), &limits, &count);
      Words shown;
      for (int i = 0; i < count; ++i) shown.push_back(Show(operands[i]));
      items.push_back(status.ok() ? Join(shown, ",") : Show(status));
    }
  }
  return items;
}

inline Words GetMany(const std::string& verb, DB& db,
                     const ReadOptions& options, ColumnFamilyHandle* family,
                     const Words& words) {
  const std::vector<Slice> keys(words.begin(), words.end());
  std::vector<Status> statuses(keys.size());
  Words items;
  if (verb == "multi-get") {
    std::vector<PinnableSlice> values(keys.size());
    db.MultiGet(options, family, keys.size(), keys.data(), values.data(),
                statuses.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      items.push_back(Show<Slice>(statuses[i], values[i]));
    }
    return items;
  }
  std::vector<PinnableWideColumns> entities(keys.size()), moved;
  db.MultiGetEntity(options, family, keys.size(), keys.data(), entities.data(),
                    statuses.data());
  for (PinnableWideColumns& entity : entities) {
    moved.push_back(std::move(entity));
    entity.Reset();
    entity.SetPlainValue(Slice("overwritten"));
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    items.push_back(Show(statuses[i], moved[i].columns()));
  }
  return items;
}

inline Words GetGroups(const Database& database, const ReadOptions& options,
                       const Words& words) {
  const std::vector<Slice> keys(words.begin(), words.end());
  std::vector<PinnableAttributeGroups> results(keys.size());
  for (PinnableAttributeGroups& groups : results) {
    for (auto* family : database.handles) groups.emplace_back(family);
  }
  database.db->MultiGetEntity(options, keys.size(), keys.data(),
                              results.data());
  Words items;
  for (const PinnableAttributeGroups& groups : results) {
    for (const PinnableAttributeGroup& group : groups) {
      items.push_back(Show(group.status(), group.columns()));
    }
  }
  return items;
}

// As a transaction reads a key onto which it has merged `edits`.
inline std::string GetOverlaid(DB& db, ColumnFamilyHandle* family,
                               const std::string& key,
                               const std::string& edits) {
  WriteBatchWithIndex batch(BytewiseComparator(), 0, true);
  Require(batch.Merge(family, key, edits));
  PinnableWideColumns entity;
  Require(batch.GetEntityFromBatchAndDB(&db, {}, family, key, &entity));
  PinnableSlice value;
  Require(batch.GetFromBatchAndDB(&db, {}, family, key, &value));
  const std::unique_ptr<Iterator> it(
      batch.NewIteratorWithBase(family, db.NewIterator({}, family)));
  it->Seek(key);
  Require(it->status());
  return Show(entity.columns()) + " | " + Show(value) + " | " +
         (it->Valid() ? Show(it->columns()) : "end");
}

// An iterator over the family a or b, over both coalesced, or over their
// attribute groups.
class Cursor {
 public:
  Cursor(const Database& database, const ReadOptions& options,
         const std::string& over) {
    // A second call does no harm, but for the release's multi-family iterators.
    if (options.allow_unprepared_value)
      preparations_ = over.size() == 1 ? 2 : 1;
    DB& db = *database.db;
    if (over == "groups") {
      groups_ = db.NewAttributeGroupIterator(options, database.handles);
    } else if (over == "both") {
      columns_ = db.NewCoalescingIterator(options, database.handles);
    } else {
      columns_.reset(db.NewIterator(options, database.Family(over)));
    }
  }

  IteratorBase& Base() const {
    return groups_ ? static_cast<IteratorBase&>(*groups_) : *columns_;
  }

  // A move that ends in ! looks at the key alone. Stops at the first failure.
  Words Move(const Words& moves) const {
    IteratorBase& it = Base();
    Words items;
    for (std::string move : moves) {
      const bool wants_value = move.back() != '!';
      if (!wants_value) move.pop_back();
      if (move == "first") it.SeekToFirst();
      if (move == "last") it.SeekToLast();
      if (move[0] == '>') it.Seek(move.substr(1));
      if (move[0] == '<') it.SeekForPrev(move.substr(1));
      if (move == "next" && it.Valid()) it.Next();
      if (move == "prev" && it.Valid()) it.Prev();
      for (int n = 0; n < preparations_ && wants_value && it.Valid(); ++n) {
        if (it.PrepareValue() != it.Valid()) return {"PrepareValue is wrong"};
      }
      if (it.Valid()) {
        items.push_back(it.key().ToString() + (wants_value ? Contents() : ""));
      } else {
        items.push_back(it.status().ok() ? "end" : Show(it.status()));
        if (!it.status().ok()) break;
      }
    }
    return items;
  }

 private:
  std::string Contents() const {
    if (columns_) {
      return " " + Show(columns_->value()) + " " + Show(columns_->columns());
    }
    std::string text;
    for (const IteratorAttributeGroup& group : groups_->attribute_groups()) {
      text += (group.column_family()->GetID() ? " b" : " a") +
              Show(group.columns());
    }
    return text;
  }

  int preparations_ = 0;
  std::unique_ptr<Iterator> columns_;
  std::unique_ptr<AttributeGroupIterator> groups_;
};
