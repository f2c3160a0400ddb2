#include "db/wide/lazy_entity.h"

#include <algorithm>
#include <iterator>

#include "db/blob/blob_fetcher.h"
#include "db/blob/blob_file_builder.h"
#include "db/blob/prefetch_buffer_collection.h"
#include "db/compaction/compaction_iteration_stats.h"
#include "db/wide/wide_column_serialization.h"
#include "db/wide/wide_columns_helper.h"

namespace ROCKSDB_NAMESPACE {

Status LazyEntity::Load(const Slice& user_key, const Slice& entity) {
  user_key_.assign(user_key.data(), user_key.size());
  return Reload(entity);
}

void LazyEntity::LoadInline(const WideColumns& columns) {
  status_ = Status::OK();
  columns_.assign(columns.size(), Column());

  for (size_t i = 0; i < columns.size(); ++i) {
    columns_[i].name = columns[i].name();
    columns_[i].value = columns[i].value();
  }
}

Status LazyEntity::Reload(const Slice& entity) {
  WideColumns columns;
  BlobColumns blob_columns;

  const Status s = StoredEntity::Deserialize(entity, columns, blob_columns);
  if (!s.ok()) {
    return s;
  }

  LoadInline(columns);

  Blobs blobs;

  for (const auto& [position, blob_index] : blob_columns) {
    Column& column = columns_[position];

    column.encoded_index = column.value;
    column.blob_index = blob_index;
    column.has_value = false;

    blobs.insert(blobs_.extract(AddressOf(blob_index)));
  }

  blobs_ = std::move(blobs);

  return Status::OK();
}

Status LazyEntity::Fetch(Column& column) {
  if (!blob_fetcher_) {
    return Status::Corruption("Encountered unexpected blob index.");
  }

  std::unique_ptr<PinnableSlice>& blob = blobs_[AddressOf(column.blob_index)];

  if (!blob) {
    auto value = std::make_unique<PinnableSlice>();

    FilePrefetchBuffer* const prefetch_buffer =
        prefetch_buffers_ ? prefetch_buffers_->GetOrCreatePrefetchBuffer(
                                column.blob_index.file_number())
                          : nullptr;

    uint64_t bytes_read = 0;

    const Status s =
        blob_fetcher_->FetchBlob(user_key_, column.blob_index, prefetch_buffer,
                                 value.get(), &bytes_read);
    if (!s.ok()) {
      return s;
    }

    blob = std::move(value);

    if (stats_) {
      ++stats_->num_blobs_read;
      stats_->total_blob_bytes_read += bytes_read;
    }
  }

  column.value = *blob;
  column.has_value = true;

  return Status::OK();
}

Status LazyEntity::GetValue(size_t column, Slice* value) {
  assert(value);

  if (!At(column).has_value) {
    const Status s = Fetch(columns_[column]);
    if (!s.ok()) {
      status_.UpdateIfOk(s);
      return s;
    }
  }

  *value = At(column).value;

  return Status::OK();
}

void LazyEntity::Keep(size_t column) {
  assert(column < columns_.size());

  columns_[column].is_kept = true;
}

void LazyEntity::AddKeptColumns(NewColumns& new_columns) const {
  std::sort(new_columns.begin(), new_columns.end());

  NewColumns kept_columns;

  for (const Column& old : columns_) {
    if (!old.is_kept) {
      continue;
    }

    const auto it =
        std::lower_bound(new_columns.begin(), new_columns.end(), old.name,
                         [](const auto& column, const Slice& name) {
                           return name.compare(column.first) > 0;
                         });
    if (it == new_columns.end() || old.name != it->first) {
      kept_columns.emplace_back(old.name.ToString(), old.value.ToString());
    }
  }

  std::move(kept_columns.begin(), kept_columns.end(),
            std::back_inserter(new_columns));
  std::sort(new_columns.begin(), new_columns.end());
}

Status LazyEntity::Replace(const NewColumns& new_columns,
                           std::string& output) const {
  WideColumns sorted_columns;
  sorted_columns.reserve(new_columns.size());

  for (const auto& [name, value] : new_columns) {
    sorted_columns.emplace_back(name, value);
  }

  WideColumnsHelper::SortColumns(sorted_columns);

  WideColumns columns;
  std::vector<size_t> blob_positions;

  auto next = sorted_columns.cbegin();
  const auto end = sorted_columns.cend();

  for (const Column& old : columns_) {
    while (next != end && next->name().compare(old.name) < 0) {
      columns.push_back(*next++);
    }

    if (next != end && next->name() == old.name) {
      if (!old.has_value || next->value() != old.value) {
        continue;
      }

      ++next;
    } else if (!old.is_kept) {
      continue;
    }

    if (old.encoded_index.empty()) {
      columns.emplace_back(old.name, old.value);
    } else {
      blob_positions.push_back(columns.size());
      columns.emplace_back(old.name, old.encoded_index);
    }
  }

  columns.insert(columns.end(), next, end);

  output.clear();
  return StoredEntity::Serialize(columns, blob_positions, output);
}

Status LazyEntity::SerializeInline(std::string& output) {
  WideColumns columns;

  const Status s = GetColumns(&columns);
  return s.ok() ? WideColumnSerialization::Serialize(columns, output) : s;
}

Status LazyEntity::GetDefaultValue(Slice* value) {
  if (!columns_.empty() && Name(0) == kDefaultWideColumnName) {
    return GetValue(0, value);
  }

  value->clear();
  return Status::OK();
}

Status LazyEntity::PrepareOutput(BlobFileBuilder* builder,
                                 uint64_t cutoff_file_number,
                                 std::string& output) {
  output.clear();

  WideColumns columns;
  columns.reserve(columns_.size());

  std::vector<size_t> blob_positions;
  std::vector<std::string> new_indexes(columns_.size());
  bool is_changed = false;

  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];

    if (IsInBlobFile(i)) {
      if (column.blob_index.file_number() >= cutoff_file_number) {
        blob_positions.push_back(i);
        columns.emplace_back(column.name, column.encoded_index);
        continue;
      }

      is_changed = true;
      ++stats_->num_blobs_relocated;
      stats_->total_blob_bytes_relocated += column.blob_index.size();
    }

    Slice value;
    Status s = GetValue(i, &value);
    if (s.ok() && builder) {
      s = builder->Add(user_key_, value, &new_indexes[i]);
    }
    if (!s.ok()) {
      return s;
    }

    if (!new_indexes[i].empty()) {
      is_changed = true;
      blob_positions.push_back(i);
      value = new_indexes[i];
    }

    columns.emplace_back(column.name, value);
  }

  return is_changed ? StoredEntity::Serialize(columns, blob_positions, output)
                    : Status::OK();
}

}  // namespace ROCKSDB_NAMESPACE
