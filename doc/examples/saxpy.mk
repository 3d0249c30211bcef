CFLAGS += $(shell pkg-config --cflags clwrap)
LDLIBS += $(shell pkg-config --libs clwrap)

saxpy: saxpy.c
