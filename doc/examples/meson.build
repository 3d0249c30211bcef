project('saxpy', 'c')
executable('saxpy', 'saxpy.c', dependencies: dependency('clwrap'))
