// Usage: bench WORKLOAD FOLDER
// Prints the workload's figure. It uses only what 9.10 and 11.8 both offer.
#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/memtablerep.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>
#include <valgrind/callgrind.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <random>

using namespace rocksdb;

namespace {

constexpr int kEntities = 5000, kColumnBytes = 8000, kRounds = 10;
constexpr int kPlainKeys = 20000, kBatch = 32;

std::mt19937 rng(1);

void Require(const Status& status) {
  if (!status.ok()) {
    std::cerr << status.ToString() << "\n";
    std::exit(1);
  }
}

std::string Key(int number) { return "key" + std::to_string(100000 + number); }

std::string Noise(size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(rng());
  return bytes;
}

// The same with every standard library, unlike std::shuffle.
std::vector<int> Shuffled(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int i = 1; i < count; ++i) std::swap(numbers[i], numbers[rng() % i]);
  return numbers;
}

uint64_t BytesWritten() {
  std::ifstream io("/proc/self/io");
  std::string name;
  uint64_t bytes = 0;
  while (io >> name >> bytes && name != "wchar:") {
  }
  return bytes;
}

class Silence : public Logger {
 public:
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
};

// Puts the last operand into the column "count".
class SetCount : public MergeOperator {
 public:
  const char* Name() const override { return "SetCount"; }

  bool FullMergeV3(const MergeOperationInputV3& input,
                   MergeOperationOutputV3* output) const override {
    MergeOperationOutputV3::NewColumns columns;
    for (const WideColumn& it : std::get<WideColumns>(input.existing_value)) {
      const Slice value =
          it.name() == "count" ? input.operand_list.back() : it.value();
      columns.emplace_back(it.name().ToString(), value.ToString());
    }
    output->new_value = std::move(columns);
    return true;
  }
};

std::unique_ptr<DB> Open(const std::string& workload, const char* folder) {
  const auto has = [&](const char* word) {
    return workload.find(word) != std::string::npos;
  };
  Options options;
  options.create_if_missing = options.disable_auto_compactions = true;
  options.level_compaction_dynamic_level_bytes = false;
  options.info_log = std::make_shared<Silence>();
  options.compression = kNoCompression;
  options.enable_blob_files = !has("inline");
  options.min_blob_size = has("plain") ? 0 : 1000;
  options.enable_blob_garbage_collection = has("collect");
  if (has("merge")) options.merge_operator = std::make_shared<SetCount>();
  if (has("cached")) options.blob_cache = NewLRUCache(256 << 20);
  if (has("plain")) {
    // A skip list's random heights move the count by a percent between builds.
    options.memtable_factory = std::make_shared<VectorRepFactory>();
    options.allow_concurrent_memtable_write = false;
  }
  BlockBasedTableOptions table;
  table.format_version = 6;
  table.block_cache = NewLRUCache(64 << 20);
  options.table_factory.reset(NewBlockBasedTableFactory(table));
  std::filesystem::remove_all(folder);
#if ROCKSDB_MAJOR < 11
  DB* db = nullptr;
#else
  std::unique_ptr<DB> db;
#endif
  Require(DB::Open(options, folder, &db));
  return std::unique_ptr<DB>(std::move(db));
}

// Flushes, and returns the bytes that a full compaction then writes.
uint64_t Compact(DB& db) {
  Require(db.Flush({}));
  const uint64_t before = BytesWritten();
  Require(db.CompactRange({}, nullptr, nullptr));
  return BytesWritten() - before;
}

uint64_t LoadEntities(DB& db) {
  uint64_t bytes = 0;
  int count = 0;
  for (const int number : Shuffled(kEntities)) {
    const std::string first = Noise(kColumnBytes), second = Noise(kColumnBytes);
    Require(db.PutEntity({}, db.DefaultColumnFamily(), Key(number),
                         {{"", first}, {"count", "0"}, {"other", second}}));
    if (++count % (kEntities / kRounds) == 0) bytes += Compact(db);
  }
  return bytes;
}

uint64_t MergeCounts(DB& db) {
  for (int i = 0; i < kEntities; i += 2) Require(db.Merge({}, Key(i), "1"));
  return Compact(db);
}

size_t Scan(DB& db) {
  size_t bytes = 0;
  const std::unique_ptr<Iterator> it(db.NewIterator({}));
  for (it->SeekToFirst(); it->Valid(); it->Next()) bytes += it->value().size();
  Require(it->status());
  return bytes;
}

// Reads each key once, and returns the bytes in the default columns.
size_t Read(DB& db, const std::string& way, const std::vector<Slice>& keys) {
  if (way == "scan") return Scan(db);
  ColumnFamilyHandle* family = db.DefaultColumnFamily();
  const size_t batch = way.rfind("multi", 0) == 0 ? kBatch : 1;
  std::vector<PinnableSlice> values(batch);
  std::vector<PinnableWideColumns> entities(batch);
  std::vector<Status> statuses(batch);
  size_t bytes = 0;
  for (size_t first = 0; first < keys.size(); first += batch) {
    const size_t count = std::min(batch, keys.size() - first);
    const Slice* key = &keys[first];
    if (way == "get") {
      statuses[0] = db.Get({}, family, *key, &values[0]);
    } else if (way == "get-entity") {
      statuses[0] = db.GetEntity({}, family, *key, &entities[0]);
    } else if (way == "multi-get") {
      db.MultiGet({}, family, count, key, values.data(), statuses.data());
    } else {
      db.MultiGetEntity({}, family, count, key, entities.data(),
                        statuses.data());
    }
    for (size_t i = 0; i < count; ++i) {
      Require(statuses[i]);
      const WideColumns& columns = entities[i].columns();
      bytes += columns.empty() ? values[i].size() : columns[0].value().size();
      values[i].Reset();
    }
  }
  return bytes;
}

struct Keys {
  explicit Keys(int count) {
    for (const int number : Shuffled(count)) owned.push_back(Key(number));
    slices.assign(owned.begin(), owned.end());
  }

  std::vector<std::string> owned;
  std::vector<Slice> slices;
};

// Microseconds of CPU for each entity, in the best of several passes.
void TimeReads(DB& db) {
  const Keys keys(kEntities);
  for (const char* way : {"get", "get-entity", "multi-get-entity", "scan"}) {
    std::clock_t best = CLOCKS_PER_SEC * 1000;
    for (int pass = 0; pass < 10; ++pass) {
      const std::clock_t start = std::clock();
      if (Read(db, way, keys.slices) != size_t{kEntities} * kColumnBytes) {
        Require(Status::Corruption("wrong sizes"));
      }
      best = std::min(best, std::clock() - start);
    }
    std::cout << way << " " << 1e6 * best / CLOCKS_PER_SEC / kEntities << "\n";
  }
}

// Callgrind leaves one count for each phase.
void UsePlainKeys(DB& db) {
  const Keys keys(kPlainKeys);
  const std::string value = Noise(100);
  CALLGRIND_ZERO_STATS;
  for (int half = 0; half < 2; ++half) {
    for (int i = half; i < kPlainKeys; i += 2) {
      Require(db.Put({}, keys.slices[i], value));
    }
    Compact(db);
  }
  CALLGRIND_DUMP_STATS_AT("write");
  for (const char* way : {"get", "multi-get", "scan"}) {
    Read(db, way, keys.slices);
    CALLGRIND_DUMP_STATS_AT(way);
  }
}

}  // namespace

int main(int, char** argv) {
  const std::string workload = argv[1];
  const std::unique_ptr<DB> db = Open(workload, argv[2]);
  if (workload.rfind("plain", 0) == 0) {
    UsePlainKeys(*db);
    return 0;
  }
  const uint64_t bytes = LoadEntities(*db);
  if (workload.rfind("read", 0) == 0) {
    TimeReads(*db);
  } else {
    std::cout << (workload == "merge" ? MergeCounts(*db) : bytes) << "\n";
  }
}
