CFLAGS += $(shell pkg-config --cflags clwrap)
LDLIBS += $(shell pkg-config --libs clwrap)

scale: scale.c kernels.c

kernels.c: kernels/scale.cl
	clwrap embed -o $@ --depfile kernels.d -I kernels/include kernels/scale.cl

-include kernels.d
