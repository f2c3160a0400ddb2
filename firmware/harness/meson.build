# The harness itself needs a cross build: meson setup --cross-file harness/cortex-m4.ini
if host_machine.cpu() != 'cortex-m4'
  subdir_done()
endif

harness_elf = executable(
  'harness',
  'src/board_mps2.c',
  'src/drive.c',
  'src/frame.c',
  'src/gate.S',
  'src/main.c',
  'src/mpu.c',
  'src/sandbox.c',
  'src/startup.c',
  name_suffix: 'elf',
  include_directories: 'include',
  # The FPU's registers belong to the engine.
  c_args: '-mgeneral-regs-only',
  link_args: ['-L' + meson.current_source_dir() / 'link', '-Tharness.ld'],
  link_depends: files('link/harness.ld', 'link/memory.ld'),
)
