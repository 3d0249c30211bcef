project('scale', 'c')
root = meson.current_source_dir()
kernels = custom_target('kernels',
  input: 'kernels/scale.cl', output: 'kernels.c', depfile: 'kernels.d',
  command: [find_program('clwrap'), 'embed', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
            '--root', root, '-I', root / 'kernels/include', '@INPUT@'])
executable('scale', 'scale.c', kernels, dependencies: dependency('clwrap'))
