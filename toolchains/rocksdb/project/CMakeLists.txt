# Builds the RocksDB in TREE. Its own build files parse the same headers 331 times; this one
# compiles the sources in batches, as its `make unity.a` does, and so takes a tenth of the time.
cmake_minimum_required(VERSION 3.25)
project(rocksdb CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(${TREE} ${TREE}/include SYSTEM ${TREE}/third-party/gtest-1.8.1/fused-src)
add_compile_options(-Wall -Wno-invalid-offsetof -march=x86-64-v2 -mpclmul -fno-semantic-interposition)
add_compile_definitions(
  ROCKSDB_PLATFORM_POSIX ROCKSDB_LIB_IO_POSIX OS_LINUX HAVE_UINT128_EXTENSION
  ROCKSDB_MALLOC_USABLE_SIZE ROCKSDB_PTHREAD_ADAPTIVE_MUTEX ROCKSDB_SCHED_GETCPU_PRESENT
  ROCKSDB_FALLOCATE_PRESENT ROCKSDB_RANGESYNC_PRESENT LZ4 SNAPPY ZLIB ZSTD)
add_link_options(-fuse-ld=lld)

# The release's sources, as prepare.sh listed them, and every source that the release lacks.
file(STRINGS library.txt library)
file(STRINGS released.txt released)
set(patterns cache db file memtable monitoring options table util utilities)
list(TRANSFORM patterns REPLACE .+ ${TREE}/\\0/*.cc)
file(GLOB_RECURSE added CONFIGURE_DEPENDS RELATIVE ${TREE} ${patterns})
list(REMOVE_ITEM added ${released})
set(tests ${released} ${added})
list(FILTER tests INCLUDE REGEX _test\\.cc$)
list(FILTER added EXCLUDE REGEX _test\\.cc$)
list(TRANSFORM library PREPEND ${TREE}/)
list(TRANSFORM added PREPEND ${TREE}/)

set(GIT_MOD 1)
configure_file(${TREE}/util/build_version.cc.in build_version.cc @ONLY)
add_library(rocksdb SHARED ${library} build_version.cc ${added})
set_target_properties(rocksdb PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
set_source_files_properties(${added} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(rocksdb PRIVATE lz4 snappy z zstd)
target_link_options(rocksdb PRIVATE -Wl,-Bsymbolic-functions)

# `ninja NAME_test` builds any test, and `ninja suites` those in suites.txt.
set(support
  db/db_test_util.cc db/db_with_timestamp_test_util.cc table/mock_table.cc
  test_util/mock_time_env.cc test_util/secondary_cache_test_util.cc test_util/testharness.cc
  test_util/testutil.cc)
list(TRANSFORM support PREPEND ${TREE}/)
add_library(gtest SHARED EXCLUDE_FROM_ALL
  ${TREE}/third-party/gtest-1.8.1/fused-src/gtest/gtest-all.cc)
add_library(test_support SHARED EXCLUDE_FROM_ALL ${support})
set_target_properties(test_support PROPERTIES UNITY_BUILD ON)
target_link_libraries(test_support rocksdb gtest lz4 snappy z zstd)
foreach(source IN LISTS tests)
  cmake_path(GET source STEM name)
  if(NOT TARGET ${name} AND EXISTS ${TREE}/${source})
    add_executable(${name} EXCLUDE_FROM_ALL ${TREE}/${source})
    target_link_libraries(${name} test_support)
  endif()
endforeach()
file(STRINGS suites.txt suites)
list(TRANSFORM suites REPLACE " .*" "")
add_custom_target(suites DEPENDS ${suites})
