# Compiles every lib/*.cpp that upstream's list lacks, since an attempt cannot edit build files.
function(add_new_sources)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} ${CMAKE_SOURCE_DIR}/lib/*.cpp)
  get_target_property(listed mzn SOURCES)
  # The file named here belongs to one of the MIP solvers' targets.
  list(REMOVE_ITEM found ${listed} lib/utils_savestream.cpp)
  target_sources(mzn PRIVATE ${found})
endfunction()

cmake_language(DEFER CALL add_new_sources)
