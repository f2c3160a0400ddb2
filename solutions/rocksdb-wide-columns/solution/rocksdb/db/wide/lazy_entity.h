#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "db/wide/stored_entity.h"
#include "rocksdb/wide_columns.h"

namespace ROCKSDB_NAMESPACE {

class BlobFetcher;
class BlobFileBuilder;
class PrefetchBufferCollection;
struct CompactionIterationStats;

// An entity whose blobs are read only when they are needed, and then once: a
// merge operator, a compaction filter, garbage collection and the user may each
// want some of them. Columns that come out unchanged keep their blobs.
class LazyEntity : public WideColumnResolver {
 public:
  using NewColumns = std::vector<std::pair<std::string, std::string>>;

  // Without `blob_fetcher`, all columns have to be inline. The other two are
  // for compactions.
  explicit LazyEntity(const BlobFetcher* blob_fetcher = nullptr,
                      PrefetchBufferCollection* prefetch_buffers = nullptr,
                      CompactionIterationStats* stats = nullptr)
      : blob_fetcher_(blob_fetcher),
        prefetch_buffers_(prefetch_buffers),
        stats_(stats) {
    status_.PermitUncheckedError();
  }

  // Each turns to another entity, whose bytes have to outlive their use here.
  // Reload takes one that Replace made, and so has the same blob records' key.
  Status Load(const Slice& user_key, const Slice& entity);
  Status Reload(const Slice& entity);
  void LoadInline(const WideColumns& columns);

  size_t NumColumns() const override { return columns_.size(); }
  Slice Name(size_t column) const override { return At(column).name; }
  bool IsInBlobFile(size_t column) const override {
    return !At(column).encoded_index.empty();
  }
  Status GetValue(size_t column, Slice* value) override;
  void Keep(size_t column) override;

  // The first failure of GetValue since Load, which its caller may ignore.
  const Status& status() const { return status_; }

  // Serializes the entity that takes this one's place: `new_columns`, in any
  // order, and the kept columns that they do not name.
  Status Replace(const NewColumns& new_columns, std::string& output) const;

  // Makes `new_columns` into those of that entity, in order.
  // REQUIRES: all columns are inline
  void AddKeptColumns(NewColumns& new_columns) const;

  // Reads every column, and appends the entity in version 1.
  Status SerializeInline(std::string& output);

  Status GetDefaultValue(Slice* value);

  // Moves large columns into blob files, and relocates the blobs that are in
  // files before `cutoff_file_number`. Without `builder`, those come back
  // inline. Leaves `output` empty if the entity stays as it is.
  // REQUIRES: `stats` was given
  Status PrepareOutput(BlobFileBuilder* builder, uint64_t cutoff_file_number,
                       std::string& output);

 private:
  struct Column {
    Slice name;
    // Of a blob column, only once it has been read.
    Slice value;
    bool has_value = true;
    bool is_kept = false;
    // Empty for an inline column.
    Slice encoded_index;
    BlobIndex blob_index;
  };

  // A file number and an offset.
  using BlobAddress = std::pair<uint64_t, uint64_t>;
  using Blobs = std::map<BlobAddress, std::unique_ptr<PinnableSlice>>;

  static BlobAddress AddressOf(const BlobIndex& blob_index) {
    return {blob_index.file_number(), blob_index.offset()};
  }

  const Column& At(size_t column) const {
    assert(column < columns_.size());
    return columns_[column];
  }

  Status Fetch(Column& column);

  const BlobFetcher* const blob_fetcher_;
  PrefetchBufferCollection* const prefetch_buffers_;
  CompactionIterationStats* const stats_;

  std::string user_key_;
  std::vector<Column> columns_;
  Status status_;

  // Load drops only those that its entity does not refer to, so an entity from
  // Replace inherits what was read for the old one.
  Blobs blobs_;
};

}  // namespace ROCKSDB_NAMESPACE
