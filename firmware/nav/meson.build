nav_sources = files(
  'src/alignment.c',
  'src/calibration.c',
  'src/coast.c',
  'src/direction.c',
  'src/earth.c',
  'src/engine.c',
  'src/filter.c',
  'src/fuse_gnss.c',
  'src/fuse_no_slip.c',
  'src/fuse_standstill.c',
  'src/fuse_wheel.c',
  'src/history.c',
  'src/imu.c',
  'src/nav.c',
  'src/odometer.c',
  'src/receiver.c',
  'src/solution.c',
  'src/step.c',
  'src/strapdown.c',
  'src/track_fit.c',
  'src/trigonometry.c',
  'src/trust.c',
  'src/tuning.c',
  'src/vibration.c',
  'src/warming.c',
)
nav_includes = include_directories('src', '../harness/include')
nav_library = static_library(
  'nav',
  nav_sources,
  include_directories: nav_includes,
  c_args: ['-Wdouble-promotion', '-Wfloat-conversion', '-Wshadow', '-fno-math-errno'],
  pic: not meson.is_cross_build(),
)
nav = declare_dependency(
  link_with: nav_library,
  include_directories: nav_includes,
  dependencies: meson.get_compiler('c').find_library('m'),
)

if not meson.is_cross_build()
  foreach name : ['filter', 'garbage']
    test(name, executable('test_' + name, 'test/test_@0@.c'.format(name), dependencies: nav))
  endforeach
endif

bindings = get_option('bindings').disable_auto_if(meson.is_cross_build())
pybind11 = dependency('pybind11', required: bindings)
if pybind11.found() and add_languages('cpp', native: false, required: bindings)
  import('python').find_installation(pure: false).extension_module(
    'navengine',
    'bindings/navengine.cpp',
    dependencies: [nav, pybind11],
    override_options: ['cpp_std=c++17'],
  )
endif
