// An open database with the column families a and b.
#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/statistics.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/version.h>

#include <filesystem>

#include "edits.h"
#include "files.h"

class Silence : public Logger {
 public:
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
};

struct Settings {
  DBOptions options;
  std::vector<ColumnFamilyDescriptor> families;

  // The options of the database and of each family, the row cache's size,
  // whether a filter sees flushes, and the merge operator's interface.
  explicit Settings(const Words& words) {
    static const auto env = NewCompositeEnv(std::make_shared<WatchedFiles>());
    DBOptions common;
    common.env = env.get();
    common.create_if_missing = common.create_missing_column_families = true;
    common.info_log = std::make_shared<Silence>();
    common.statistics = CreateDBStatistics();
    common.stats_dump_period_sec = common.stats_persist_period_sec = 0;
    common.max_file_opening_threads = 1;
    common.allow_fallocate = false;
    if (const size_t bytes = std::stoul(words.at(3))) {
      common.row_cache = NewLRUCache(bytes);
    }
    Require(GetDBOptionsFromString({}, common, words.at(0), &options));
    for (const char* name : {"default", "b"}) {
      BlockBasedTableOptions table;
      // The newest that the release reads.
      table.format_version = 6;
      table.block_size = 1024;
      ColumnFamilyOptions base, family;
      base.table_factory.reset(NewBlockBasedTableFactory(table));
      base.merge_operator = std::make_shared<EditOperator>(words.at(5) == "v4");
      base.compaction_filter_factory =
          std::make_shared<FilterFactory>(words.at(4) == "true");
      Require(GetColumnFamilyOptionsFromString(
          {}, base, words.at(1 + families.size()), &family));
      families.emplace_back(name, family);
    }
  }
};

class Database {
 public:
  // `kind` is main, or another way to the same contents.
  Database(const std::string& kind, Settings settings, DB* main) {
#if ROCKSDB_MAJOR < 11
    DB* opened = nullptr;
#else
    std::unique_ptr<DB> opened;
#endif
    auto& [options, families] = settings;
    if (kind == "main") {
      Require(DB::Open(options, "main", families, &handles, &opened));
    } else if (kind == "read-only") {
      Require(
          DB::OpenForReadOnly(options, "main", families, &handles, &opened));
    } else if (kind == "compacted") {
      Options alone(options, families[0].options);
      alone.merge_operator = nullptr;
      alone.max_open_files = -1;
      Require(DB::OpenForReadOnly(alone, "main", &opened));
    } else if (kind == "secondary") {
      options.max_open_files = -1;
      Require(DB::OpenAsSecondary(options, "main", "secondary", families,
                                  &handles, &opened));
    } else {
      std::filesystem::remove_all("copy");
      kind == "checkpoint" ? SaveCheckpoint(main) : RestoreBackup(main);
      Require(DB::Open(options, "copy", families, &handles, &opened));
    }
    db = std::unique_ptr<DB>(std::move(opened));
  }

  ~Database() {
    for (ColumnFamilyHandle* handle : handles) {
      db->DestroyColumnFamilyHandle(handle);
    }
  }

  ColumnFamilyHandle* Family(const std::string& name) const {
    return name == "a" ? db->DefaultColumnFamily() : handles.at(1);
  }

  std::unique_ptr<DB> db;
  std::vector<ColumnFamilyHandle*> handles;

 private:
  static void SaveCheckpoint(DB* main) {
    Checkpoint* checkpoint = nullptr;
    Require(Checkpoint::Create(main, &checkpoint));
    Require(std::unique_ptr<Checkpoint>(checkpoint)->CreateCheckpoint("copy"));
  }

  static void RestoreBackup(DB* main) {
    std::filesystem::remove_all("backup");
    BackupEngineOptions options("backup");
    options.sync = false;
    BackupEngine* opened = nullptr;
    Require(BackupEngine::Open(options, main->GetEnv(), &opened));
    const std::unique_ptr<BackupEngine> engine(opened);
    Require(engine->CreateNewBackup(main));
    Require(engine->RestoreDBFromLatestBackup("copy", "copy"));
  }
};
