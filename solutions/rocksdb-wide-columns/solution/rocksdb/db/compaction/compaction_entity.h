#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "db/wide/stored_entity.h"
#include "rocksdb/compaction_filter.h"

namespace ROCKSDB_NAMESPACE {

class BlobFetcher;
class BlobFileBuilder;
class PrefetchBufferCollection;
struct CompactionIterationStats;

// An entity on its way through a flush or a compaction. A compaction filter, a
// merge operator and garbage collection may all need its columns, and each blob
// is read when the first of them does. Columns that come out unchanged keep
// their blobs.
class CompactionEntity : public WideColumnResolver {
 public:
  // `blob_fetcher` is null in a flush, whose input refers to no blobs.
  // `prefetch_buffers` may be null.
  CompactionEntity(const BlobFetcher* blob_fetcher,
                   PrefetchBufferCollection* prefetch_buffers,
                   CompactionIterationStats* stats)
      : blob_fetcher_(blob_fetcher),
        prefetch_buffers_(prefetch_buffers),
        stats_(stats) {
    status_.PermitUncheckedError();
  }

  // Turns to a serialized entity. Both arguments have to outlive its use here.
  Status Load(const Slice& user_key, const Slice& entity);

  size_t NumColumns() const override { return columns_.size(); }
  Slice Name(size_t column) const override { return At(column).name; }
  bool IsInBlobFile(size_t column) const override {
    return !At(column).encoded_index.empty();
  }
  Status GetValue(size_t column, Slice* value) override;
  void Keep(size_t column) override;

  // The first failure of GetValue since Load, which a filter may have ignored.
  const Status& status() const { return status_; }

  // Serializes the entity that takes this one's place: `sorted_columns`, and
  // the kept columns that they do not name.
  Status Replace(const WideColumns& sorted_columns, std::string& output) const;

  // Moves large columns into blob files, and relocates the blobs that are in
  // files before `cutoff_file_number`. Without `builder`, those come back
  // inline. Leaves `output` empty if the entity stays as it is.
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

  Slice user_key_;
  std::vector<Column> columns_;
  Status status_;

  // Load drops only those that its entity does not refer to, so an entity from
  // Replace inherits what was read for the old one.
  Blobs blobs_;
};

}  // namespace ROCKSDB_NAMESPACE
