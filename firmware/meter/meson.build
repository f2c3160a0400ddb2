# For QEMU to load, so always for the machine that builds.
add_languages('c', native: true)

meter_plugin = shared_module(
  'meter',
  'options.c',
  'plugin.c',
  'timing.c',
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
  native: true,
)
