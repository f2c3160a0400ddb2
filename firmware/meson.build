project(
  'gnss-nav',
  'c',
  meson_version: '>=1.1',
  default_options: ['c_std=gnu11', 'warning_level=2', 'werror=true', 'optimization=2'],
)

subdir('meter')
subdir('harness')
subdir('nav')
