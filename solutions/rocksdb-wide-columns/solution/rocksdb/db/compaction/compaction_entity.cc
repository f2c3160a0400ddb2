#include "db/compaction/compaction_entity.h"

#include "db/blob/blob_fetcher.h"
#include "db/blob/blob_file_builder.h"
#include "db/blob/prefetch_buffer_collection.h"
#include "db/compaction/compaction_iteration_stats.h"

namespace ROCKSDB_NAMESPACE {

Status CompactionEntity::Load(const Slice& user_key, const Slice& entity) {
  WideColumns columns;
  BlobColumns blob_columns;

  user_key_ = user_key;
  columns_.clear();
  status_ = StoredEntity::Deserialize(entity, columns, blob_columns);
  if (!status_.ok()) {
    return status_;
  }

  columns_.resize(columns.size());

  for (size_t i = 0; i < columns.size(); ++i) {
    columns_[i].name = columns[i].name();
    columns_[i].value = columns[i].value();
  }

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

Status CompactionEntity::Fetch(Column& column) {
  if (!blob_fetcher_) {
    return Status::Corruption("Unexpected blob index outside of compaction");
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
    ++stats_->num_blobs_read;
    stats_->total_blob_bytes_read += bytes_read;
  }

  column.value = *blob;
  column.has_value = true;

  return Status::OK();
}

Status CompactionEntity::GetValue(size_t column, Slice* value) {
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

void CompactionEntity::Keep(size_t column) {
  assert(column < columns_.size());

  columns_[column].is_kept = true;
}

Status CompactionEntity::Replace(const WideColumns& sorted_columns,
                                 std::string& output) const {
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

Status CompactionEntity::PrepareOutput(BlobFileBuilder* builder,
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
