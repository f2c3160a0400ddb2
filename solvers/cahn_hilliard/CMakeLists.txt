cmake_minimum_required(VERSION 3.25)
project(cahn_hilliard LANGUAGES CXX)

option(SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED)
find_package(Python COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG QUIET)

# GCC 12 reports its own AVX-512 intrinsics as uninitialised.
add_compile_options(-march=native -Wall -Wextra -Werror -Wno-psabi -Wno-maybe-uninitialized)
if(SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
    # With AVX-512, Eigen 3.4 loads a pair of floats as one misaligned double.
    add_compile_options(-mno-avx512f)
else()
    # The same intrinsics again. The sanitised build has none, and keeps this warning.
    add_compile_options(-Wno-uninitialized)
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC src)
target_link_libraries(core PUBLIC Eigen3::Eigen OpenMP::OpenMP_CXX)
# Eigen's kernels are then compiled once, not once a file.
set_target_properties(core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(solver src/main.cpp)
target_include_directories(solver PRIVATE ../../solutions/cahn-hilliard/starter/harness/include)
target_link_libraries(solver PRIVATE core)

if(pybind11_FOUND)
    pybind11_add_module(cahn_hilliard NO_EXTRAS bindings/module.cpp)
    target_link_libraries(cahn_hilliard PRIVATE core)
endif()
