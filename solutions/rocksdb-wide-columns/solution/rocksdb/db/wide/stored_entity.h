#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "db/blob/blob_index.h"
#include "rocksdb/rocksdb_namespace.h"
#include "rocksdb/slice.h"
#include "rocksdb/status.h"
#include "rocksdb/wide_columns.h"

namespace ROCKSDB_NAMESPACE {

// A column whose value is in a blob file.
struct BlobColumn {
  size_t position;
  BlobIndex blob_index;
};

// In ascending order of position.
using BlobColumns = std::vector<BlobColumn>;

// Entities as table files hold them. One with no column in a blob file has the
// layout of WideColumnSerialization (version 1), which is also the only layout
// of write batches and memtables. Any other has version 2:
//
//   varint32     version
//   varint32     number of columns, N
//   varint32 x3  bytes in the name sizes, in the value sizes, and in the names
//   byte xN      column types: kTypeValue or kTypeBlobIndex
//   varint32 xN  name sizes
//   varint32 xN  value sizes
//   bytes        names, in ascending order
//   bytes        values; that of a blob column is an encoded BlobIndex
//
// WideColumnSerialization refuses version 2, so code that is unaware of blobs
// can never take a blob index for a value.
class StoredEntity {
 public:
  static bool MayHaveBlobs(const Slice& entity) {
    return !entity.empty() && entity[0] == kBlobVersion;
  }

  // Appends to `output`. The columns at `blob_positions`, which ascend, hold
  // encoded blob indexes.
  static Status Serialize(const WideColumns& columns,
                          const std::vector<size_t>& blob_positions,
                          std::string& output);

  // Reads either version. The value of a blob column is its encoded index.
  static Status Deserialize(Slice entity, WideColumns& columns,
                            BlobColumns& blob_columns);

  static Status GetBlobColumns(const Slice& entity, BlobColumns& blob_columns);

  // Gives the empty value if the entity has no default column.
  // REQUIRES: MayHaveBlobs(entity)
  static Status GetDefaultColumn(const Slice& entity, Slice& value,
                                 bool& is_blob_index);

  // Like PinnableWideColumns::SetWideColumnValue. Before the user sees the
  // result, SetBlobValue has to be called for each of `blob_columns`.
  static Status Pin(const Slice& entity, Cleanable* pinner,
                    PinnableWideColumns& result, BlobColumns& blob_columns);

  static void SetBlobValue(PinnableWideColumns& result, size_t position,
                           PinnableSlice&& value);

 private:
  static constexpr char kBlobVersion = 2;
};

}  // namespace ROCKSDB_NAMESPACE
