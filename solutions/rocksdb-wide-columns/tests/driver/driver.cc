// Usage: driver POOL <COMMANDS
// Works in the current folder. Answers each command with a line: what came of
// it, a tab, and counters. It judges nothing; wcverifier/planner.py does that.
#include <fstream>
#include <iostream>

#include "reads.h"
#include "storage.h"

namespace {

constexpr int kLastLevel = 3;

Words From(const Words& words, size_t first) {
  return Words(words.begin() + first, words.end());
}

class Driver {
 public:
  ~Driver() { Close(); }

  std::string Answer(const std::string& line) {
    counters.read_bytes = counters.read_calls = 0;
    counters.written_bytes = counters.faults = 0;
    job_ = {};
    filter_plan = {};
    std::string answer;
    try {
      answer = Run(Split(line, ' '));
    } catch (const Failure& failure) {
      answer = Show(failure.status);
    }
    fault.Arm(Fault::kNone, 0);
    return answer + "\t" +
           Row(counters.read_bytes.load(), counters.read_calls.load(),
               counters.written_bytes.load(), counters.faults.load(),
               Take(BLOB_DB_GC_NUM_KEYS_RELOCATED),
               Take(BLOB_DB_GC_BYTES_RELOCATED), job_.stats.num_blobs_read,
               job_.stats.total_blob_bytes_read, filter_plan.operands,
               filter_plan.blob_columns);
  }

 private:
  DB& db() const { return *main_->db; }

  uint64_t Take(Tickers ticker) const {
    return settings_
               ? settings_->options.statistics->getAndResetTickerCount(ticker)
               : 0;
  }

  void Close() {
    cursors_.clear();
    other_.reset();
    for (const auto& [name, snapshot] : snapshots_) {
      db().ReleaseSnapshot(snapshot);
    }
    snapshots_.clear();
    main_.reset();
  }

  std::string Run(const Words& words) {
    static const std::map<std::string, Fault::Kind> faults = {
        {"read", Fault::kRead},
        {"flip", Fault::kFlip},
        {"blind", Fault::kBlind},
        {"write", Fault::kWrite},
        {"kill", Fault::kKill}};
    const std::string& verb = words.at(0);
    if (verb == "dump") return DumpTable(words.at(1));
    if (verb == "kill") raise(SIGKILL);
    if (verb == "open") {
      Close();
      settings_.emplace(From(words, 1));
      main_.emplace("main", *settings_, nullptr);
      return "ok";
    }
    if (!main_) return "error: the database is not open";
    if (verb == "fault") {
      Require(db().WaitForCompact({}));
      fault.Arm(faults.at(words.at(1)), std::stoi(words.at(2)));
      return Run(From(words, 3));
    }
    if (verb == "inspect") return Inspect(*main_);
    if (verb == "read") return Join(Read(From(words, 1)), " | ");
    if (verb == "move")
      return Join(cursors_.at(words[1]).Move(From(words, 2)), " | ");
    if (verb == "overlay") {
      return GetOverlaid(db(), main_->Family(words[1]), words[2], words[3]);
    }
    if (verb == "filter") return Filter(words);
    return Show(Act(verb, From(words, 1)));
  }

  Status Act(const std::string& verb, const Words& words) {
    const std::string& name = words.at(0);
    if (verb == "use") {
      other_.reset();
      Require(db().WaitForCompact({}));
      if (name != "main") other_.emplace(name, *settings_, &db());
    } else if (verb == "snapshot") {
      snapshots_[name] = db().GetSnapshot();
    } else if (verb == "release") {
      db().ReleaseSnapshot(snapshots_.extract(name).mapped());
    } else if (verb == "iterator") {
      cursors_.try_emplace(name, *main_, ReadOptionsOf(words.at(2)), words[1]);
    } else if (verb == "refresh") {
      return cursors_.at(name).Base().Refresh();
    } else if (verb == "close") {
      cursors_.erase(name);
    } else if (verb == "set") {
      std::unordered_map<std::string, std::string> options;
      Require(StringToMap(words.at(1), &options));
      return db().SetOptions(main_->Family(name), options);
    } else if (verb == "flush") {
      return db().Flush({}, main_->Family(name));
    } else if (verb == "drop-files") {
      const Slice first = words.at(1), end = words.at(2);
      return DeleteFilesInRange(&db(), main_->Family(name), &first, &end,
                                false);
    } else if (verb == "compact") {
      return Compact(main_->Family(name), 0, kLastLevel, kLastLevel);
    } else if (verb == "push") {
      const int level = std::stoi(words.at(1));
      return Compact(main_->Family(name), level, level, level + 1);
    } else if (verb == "compact-range") {
      CompactRangeOptions options;
      options.bottommost_level_compaction = BottommostLevelCompaction::kForce;
      if (words.size() > 3) {
        options.blob_garbage_collection_policy =
            BlobGarbageCollectionPolicy::kForce;
        options.blob_garbage_collection_age_cutoff = std::stod(words[3]);
      }
      const Slice first = words.at(1), last = words.at(2);
      return db().CompactRange(options, main_->Family(name), &first, &last);
    } else {
      return Write(verb, main_->Family(name), words.at(1), From(words, 2));
    }
    return Status::OK();
  }

  Status Write(const std::string& verb, ColumnFamilyHandle* family,
               const std::string& key, const Words& rest) {
    if (verb == "put") return db().Put({}, family, key, ValueOf(rest.at(0)));
    if (verb == "merge") return db().Merge({}, family, key, rest.at(0));
    if (verb == "delete") return db().Delete({}, family, key);
    if (verb == "single-delete") return db().SingleDelete({}, family, key);
    if (verb == "delete-range")
      return db().DeleteRange({}, family, key, rest.at(0));
    if (verb == "raw-entity") return WriteRawEntity(key, rest.at(0));
    Record record;
    for (const std::string& column : rest) record.Apply(column);
    const NewColumns owned = record.Changed();
    WideColumns columns;
    for (const auto& [name, value] : owned) columns.emplace_back(name, value);
    return db().PutEntity({}, family, key, columns);
  }

  // A Put whose tag is changed to an entity's, in the family a.
  Status WriteRawEntity(const std::string& key, const std::string& hex) {
    constexpr size_t kBatchHeaderBytes = 12;
    constexpr char kEntityTag = 0x16;
    std::string bytes;
    Slice(hex).DecodeHex(&bytes);
    WriteBatch put;
    Require(put.Put(key, bytes));
    std::string data = put.Data();
    data[kBatchHeaderBytes] = kEntityTag;
    WriteBatch batch(data);
    return db().Write({}, &batch);
  }

  // One job, over all files of these levels.
  Status Compact(ColumnFamilyHandle* family, int top, int bottom, int output) {
    Require(db().WaitForCompact({}));
    ColumnFamilyMetaData metadata;
    db().GetColumnFamilyMetaData(family, &metadata);
    Words files;
    for (int level = top; level <= bottom; ++level) {
      for (const auto& file : metadata.levels[level].files) {
        files.push_back(file.name);
      }
    }
    if (files.empty()) return Status::OK();
    CompactionOptions options;
    options.compression = kDisableCompressionOption;
    options.output_file_size_limit =
        db().GetOptions(family).target_file_size_base;
    if (!filter_plan.api.empty()) options.max_subcompactions = 1;
    return db().CompactFiles(options, family, files, output, -1, nullptr,
                             &job_);
  }

  // filter FAMILY API KEY:EDITS...
  std::string Filter(const Words& words) {
    filter_plan.api = words.at(2);
    for (const std::string& rule : From(words, 3)) {
      const Words parts = Split(rule, ':');
      filter_plan.edits_by_key[parts.at(0)] = Split(parts.at(1), ',');
    }
    Require(Compact(main_->Family(words[1]), 0, kLastLevel, kLastLevel));
    filter_plan.reports.push_back("ok");
    return Join(filter_plan.reports, " | ");
  }

  ReadOptions ReadOptionsOf(const std::string& flags) const {
    ReadOptions options;
    for (const std::string& flag : Split(flags, ',')) {
      if (flag == "cache-only") options.read_tier = kBlockCacheTier;
      if (flag == "no-fill") options.fill_cache = false;
      if (flag == "no-verify") options.verify_checksums = false;
      if (flag == "lazy") options.allow_unprepared_value = true;
      if (flag == "pin") options.pin_data = true;
      if (flag == "tailing") options.tailing = true;
      if (flag[0] == '@') options.snapshot = snapshots_.at(flag.substr(1));
      if (std::isdigit(flag[0]))
        options.value_size_soft_limit = std::stoul(flag);
    }
    return options;
  }

  // VERB FAMILY FLAGS KEY-OR-MOVE...
  Words Read(const Words& words) const {
    const Database& database = other_ ? *other_ : *main_;
    const std::string &verb = words.at(0), &over = words.at(1);
    const ReadOptions options = ReadOptionsOf(words.at(2));
    const Words rest = From(words, 3);
    if (verb == "scan") return Cursor(database, options, over).Move(rest);
    if (over == "groups") return GetGroups(database, options, rest);
    const auto get = verb.rfind("multi-", 0) == 0 ? GetMany : GetEach;
    return get(verb, *database.db, options, database.Family(over), rest);
  }

  std::optional<Settings> settings_;
  std::optional<Database> main_, other_;
  std::map<std::string, const Snapshot*> snapshots_;
  std::map<std::string, Cursor> cursors_;
  CompactionJobInfo job_;
};

}  // namespace

int main(int, char** argv) {
  std::ifstream file(argv[1], std::ios::binary);
  pool = (std::ostringstream() << file.rdbuf()).str();
  Driver driver;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << driver.Answer(line) << std::endl;
  }
}
