#include "db/wide/stored_entity.h"

#include <cassert>
#include <limits>

#include "db/blob/blob_constants.h"
#include "db/dbformat.h"
#include "db/wide/wide_column_serialization.h"
#include "util/coding.h"

namespace ROCKSDB_NAMESPACE {

namespace {

bool TakeBytes(Slice& input, size_t size, Slice& bytes) {
  if (size > input.size()) {
    return false;
  }

  bytes = Slice(input.data(), size);
  input.remove_prefix(size);
  return true;
}

bool TakeSizedBytes(Slice& sizes, Slice& input, Slice& bytes) {
  uint32_t size = 0;
  return GetVarint32(&sizes, &size) && TakeBytes(input, size, bytes);
}

Status DecodeBlobColumn(const Slice& value, BlobIndex& blob_index) {
  if (value.empty()) {
    return Status::Corruption("Empty blob index in wide column");
  }

  const Status s = blob_index.DecodeFrom(value);
  if (!s.ok()) {
    return s;
  }

  if (blob_index.HasTTL()) {
    return Status::Corruption("Unexpected TTL/inlined blob index");
  }

  if (blob_index.file_number() == kInvalidBlobFileNumber) {
    return Status::Corruption("Invalid blob file number");
  }

  return Status::OK();
}

// Checks an entity of version 2, and calls `visit` with each column's position,
// the column, and its blob index or null.
template <typename Visitor>
Status VisitColumns(Slice entity, Visitor visit) {
  assert(StoredEntity::MayHaveBlobs(entity));
  entity.remove_prefix(1);

  uint32_t num_columns = 0;
  uint32_t name_sizes_bytes = 0;
  uint32_t value_sizes_bytes = 0;
  uint32_t name_bytes = 0;
  Slice types;
  Slice name_sizes;
  Slice value_sizes;
  Slice names;

  if (!GetVarint32(&entity, &num_columns) ||
      !GetVarint32(&entity, &name_sizes_bytes) ||
      !GetVarint32(&entity, &value_sizes_bytes) ||
      !GetVarint32(&entity, &name_bytes) ||
      !TakeBytes(entity, num_columns, types) ||
      !TakeBytes(entity, name_sizes_bytes, name_sizes) ||
      !TakeBytes(entity, value_sizes_bytes, value_sizes) ||
      !TakeBytes(entity, name_bytes, names)) {
    return Status::Corruption("Error decoding wide column index");
  }

  WideColumn column;

  for (size_t i = 0; i < num_columns; ++i) {
    const Slice previous_name = column.name();

    if (!TakeSizedBytes(name_sizes, names, column.name()) ||
        !TakeSizedBytes(value_sizes, entity, column.value())) {
      return Status::Corruption("Error decoding wide column");
    }

    if (i > 0 && previous_name.compare(column.name()) >= 0) {
      return Status::Corruption("Wide columns out of order");
    }

    if (types[i] == static_cast<char>(kTypeValue)) {
      visit(i, column, nullptr);
      continue;
    }

    if (types[i] != static_cast<char>(kTypeBlobIndex)) {
      return Status::Corruption("Unknown wide column type");
    }

    BlobIndex blob_index;

    const Status s = DecodeBlobColumn(column.value(), blob_index);
    if (!s.ok()) {
      return s;
    }

    visit(i, column, &blob_index);
  }

  if (!name_sizes.empty() || !value_sizes.empty() || !names.empty() ||
      !entity.empty()) {
    return Status::Corruption("Unused bytes in wide-column entity");
  }

  return Status::OK();
}

}  // namespace

Status StoredEntity::Serialize(const WideColumns& columns,
                               const std::vector<size_t>& blob_positions,
                               std::string& output) {
  if (blob_positions.empty()) {
    return WideColumnSerialization::Serialize(columns, output);
  }

  constexpr size_t max_size = std::numeric_limits<uint32_t>::max();

  std::string types(columns.size(), static_cast<char>(kTypeValue));
  for (const size_t position : blob_positions) {
    types[position] = static_cast<char>(kTypeBlobIndex);
  }

  std::string name_sizes;
  std::string value_sizes;
  size_t name_bytes = 0;

  for (size_t i = 0; i < columns.size(); ++i) {
    const WideColumn& column = columns[i];

    if (i > 0 && columns[i - 1].name().compare(column.name()) >= 0) {
      return Status::Corruption("Wide columns out of order");
    }

    if (column.value().size() > max_size) {
      return Status::InvalidArgument("Wide column value too long");
    }

    PutVarint64(&name_sizes, column.name().size());
    PutVarint64(&value_sizes, column.value().size());
    name_bytes += column.name().size();
  }

  output.push_back(kBlobVersion);

  for (const size_t size :
       {columns.size(), name_sizes.size(), value_sizes.size(), name_bytes}) {
    if (size > max_size) {
      return Status::InvalidArgument("Wide column index too long");
    }

    PutVarint64(&output, size);
  }

  output.append(types).append(name_sizes).append(value_sizes);

  for (const WideColumn& column : columns) {
    output.append(column.name().data(), column.name().size());
  }

  for (const WideColumn& column : columns) {
    output.append(column.value().data(), column.value().size());
  }

  return Status::OK();
}

Status StoredEntity::Deserialize(Slice entity, WideColumns& columns,
                                 BlobColumns& blob_columns) {
  assert(columns.empty());
  assert(blob_columns.empty());

  if (!MayHaveBlobs(entity)) {
    return WideColumnSerialization::Deserialize(entity, columns);
  }

  // Spares most entities a reallocation.
  constexpr size_t usual_num_columns = 8;
  columns.reserve(usual_num_columns);
  blob_columns.reserve(usual_num_columns);

  return VisitColumns(entity, [&](size_t position, const WideColumn& column,
                                  const BlobIndex* blob_index) {
    columns.push_back(column);

    if (blob_index) {
      blob_columns.push_back({position, *blob_index});
    }
  });
}

Status StoredEntity::GetBlobColumns(const Slice& entity,
                                    BlobColumns& blob_columns) {
  if (!MayHaveBlobs(entity)) {
    return Status::OK();
  }

  return VisitColumns(entity, [&](size_t position, const WideColumn&,
                                  const BlobIndex* blob_index) {
    if (blob_index) {
      blob_columns.push_back({position, *blob_index});
    }
  });
}

Status StoredEntity::GetDefaultColumn(const Slice& entity, Slice& value,
                                      bool& is_blob_index) {
  value.clear();
  is_blob_index = false;

  return VisitColumns(entity, [&](size_t, const WideColumn& column,
                                  const BlobIndex* blob_index) {
    if (column.name() == kDefaultWideColumnName) {
      value = column.value();
      is_blob_index = blob_index != nullptr;
    }
  });
}

Status StoredEntity::Pin(const Slice& entity, Cleanable* pinner,
                         PinnableWideColumns& result,
                         BlobColumns& blob_columns) {
  result.Reset();
  result.PinOrCopyValue(entity, pinner);

  const Status s = Deserialize(result.value_, result.columns_, blob_columns);
  if (!s.ok()) {
    result.Reset();
    return s;
  }

  // The columns will point into the blobs, which therefore must not move.
  result.blobs_.reserve(blob_columns.size());

  return Status::OK();
}

void StoredEntity::SetBlobValue(PinnableWideColumns& result, size_t position,
                                PinnableSlice&& value) {
  assert(result.blobs_.size() < result.blobs_.capacity());

  result.blobs_.push_back(std::move(value));
  result.columns_[position].value() = result.blobs_.back();
}

}  // namespace ROCKSDB_NAMESPACE
