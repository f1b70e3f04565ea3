# make            build/repro
# make install    into PREFIX (/usr/local), under DESTDIR; make uninstall
# make guest      only what runs in a sandbox; CC may be a cross compiler
# make sanitized  build/sanitized/repro and the unit tests, with ASan and UBSan
# WERROR=1        makes warnings errors, as CI does
# make test, make bench, make lint: the scripts of those names, which install what they need

VERSION := 0.1.0
BUILD ?= build
LIBRARIES := libcurl jansson libarchive libseccomp libpcre2-8 libcrypto inih md4c

PREFIX ?= /usr/local
MANUAL := share/man/man1/repro.1
BASH_COMPLETION := share/bash-completion/completions/repro
ZSH_COMPLETION ?= share/zsh/site-functions/_repro
FISH_COMPLETION := share/fish/vendor_completions.d/repro.fish
DOCS := share/doc/repro
install_text = $(BUILD)/repro $(1) | install -D -m 644 /dev/stdin '$(DESTDIR)$(PREFIX)/$(2)'

FUZZ_CC ?= clang
CFLAGS ?= -O2 -g
PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -DREPRO_VERSION='"$(VERSION)"' -Ilib
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	$(if $(WERROR),-Werror)
HARDENING := -fstack-protector-strong $(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
RECORDER_MODULES := $(basename $(notdir $(sort $(wildcard cmd/guest/python/_repro_recorder/*.py))))
RECORDER_FILES := $(subst $() ,,$(foreach name,$(RECORDER_MODULES),X($(name))))
CLIENT_FLAGS = $(PROJECT_FLAGS) -DGUEST_PROGRAM='"$(GUEST)"' -DGUEST_LIBRARY='"$(PRELOAD)"' \
	-D'RECORDER_FILES(X)=$(RECORDER_FILES)' \
	-DCHINESE_CATALOG='"$(BUILD)/zh.mo"' $(shell pkg-config --cflags $(LIBRARIES))
CLIENT_LIBS = -pthread -lm -lunistring -lstdc++ $(shell pkg-config --libs $(LIBRARIES))

# The guest is static, so it is never sanitized and takes none of the client's flags.
GUEST := $(BUILD)/repro-guest
PRELOAD := $(BUILD)/repro-preload.so
GUEST_CFLAGS ?= -O2
GUEST_SOURCES := $(wildcard cmd/guest/*.c) lib/wire/wire.c $(wildcard lib/unwind/*.c) \
	$(addprefix lib/base/,base.c clock.c error.c file.c memory_log.c process_stat.c str.c units.c)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIB_OBJECTS := $(call objects,$(wildcard lib/*/*.c lib/*/*/*.c)) $(BUILD)/obj/lib/base/toml.o
CMD_OBJECTS := $(call objects,$(wildcard cmd/repro/*.c))
UNIT_OBJECTS := $(call objects,$(wildcard tests/unit/*.c) tests/fuzz/targets.c)
FUZZ_OBJECTS := $(call objects,$(wildcard tests/fuzz/*.c))
GUEST_OBJECTS := $(GUEST_SOURCES:%.c=$(BUILD)/guest-obj/%.o)

.PHONY: all guest install uninstall sanitized fuzzer test bench lint clean print-flags
.DELETE_ON_ERROR:

all: $(BUILD)/repro
guest: $(GUEST) $(PRELOAD)

$(BUILD)/repro: $(CMD_OBJECTS) $(LIB_OBJECTS)
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(CLIENT_LIBS)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(LIB_OBJECTS)
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(CLIENT_LIBS) -lcmocka

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(LIB_OBJECTS)
	$(CC) $(CFLAGS) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(CLIENT_LIBS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CLIENT_FLAGS) $(WARNINGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# The one file of C++, which gives the TOML library a C interface.
$(BUILD)/obj/%.o: %.cpp Makefile
	@mkdir -p $(@D)
	$(CC) -std=c++17 -Ilib -Wall -Wextra $(if $(WERROR),-Werror) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -g0 -Os $(SANITIZE) -MMD -MP -c -o $@ $<

$(call objects,cmd/repro/embedded.c): $(GUEST) $(PRELOAD) images.conf hints.conf $(wildcard cmd/guest/python/*.py cmd/guest/python/*/*.py)

$(call objects,lib/base/message.c): $(BUILD)/zh.mo

$(BUILD)/zh.mo: $(wildcard po/zh/*.po)
	@mkdir -p $(@D)
	msgcat --use-first -o $(BUILD)/zh.po $^
	msgfmt --check-format --no-hash -o $@ $(BUILD)/zh.po

# libsupc++ is there for its demangler.
$(GUEST): $(GUEST_OBJECTS)
	$(CC) -static -s -Wl,--gc-sections -o $@ $^ -lsupc++

# Before glibc 2.34, dlsym is in libdl. Binding lazily would take much of a signal handler's stack.
$(PRELOAD): $(wildcard cmd/guest/preload/*.[ch]) lib/wire/control.h lib/unwind/stack_copy.h Makefile
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(GUEST_CFLAGS) -U_FORTIFY_SOURCE -fno-stack-protector -fPIC \
		-shared -nostdlib -s -Wl,--hash-style=both,-Bsymbolic,--no-as-needed,-z,now -o $@ $(filter %.c,$^) -l:libdl.so.2

$(BUILD)/guest-obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(GUEST_CFLAGS) -ffunction-sections -MMD -MP -c -o $@ $<

sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g -fno-omit-frame-pointer' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' \
		$(BUILD)/sanitized/repro $(BUILD)/sanitized/unit-tests

# Clang's check of pointers objects to NULL + 0, which is how an empty array's end is found.
fuzzer:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='-O1 -g' LDFLAGS=-fsanitize-link-c++-runtime \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
		-fno-sanitize-recover=all' $(BUILD)/fuzz/fuzzer

install: $(BUILD)/repro
	install -D -m 755 $< '$(DESTDIR)$(PREFIX)/bin/repro'
	$(call install_text,manual --lang en,$(MANUAL))
	$(call install_text,completion bash,$(BASH_COMPLETION))
	$(call install_text,completion zsh,$(ZSH_COMPLETION))
	$(call install_text,completion fish,$(FISH_COMPLETION))
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/$(DOCS)' README.md README.zh.md CHANGELOG.md
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/$(DOCS)/docs' docs/*.md docs/*.json docs/*.png
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/$(DOCS)/docs/examples' docs/examples/*.*
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/$(DOCS)/contrib' contrib/*

uninstall:
	rm -f $(foreach file,bin/repro $(MANUAL) $(BASH_COMPLETION) $(ZSH_COMPLETION) $(FISH_COMPLETION),'$(DESTDIR)$(PREFIX)/$(file)')
	rm -rf '$(DESTDIR)$(PREFIX)/$(DOCS)'

test bench lint:
	scripts/$@

print-flags:
	$(info $(CLIENT_FLAGS) $(WARNINGS))

clean:
	rm -rf $(BUILD)

# What a folder embeds.
-include $(wildcard lib/*/depend.mk cmd/*/depend.mk)
-include $(patsubst %.o,%.d,$(LIB_OBJECTS) $(CMD_OBJECTS) $(UNIT_OBJECTS) $(FUZZ_OBJECTS) $(GUEST_OBJECTS))
