# Builds the fuzzer with Clang, apart from CMake's build: the parsers need no Kokkos and no CUDA.
# scripts/fuzz.sh runs it from the repository's root, and sets OUT and CXX.
SCENARIOS := factor fcm jagged particles qap stencil
TARGET := tests/fuzz/fuzz.cpp
FOLDERS := $(addprefix scenarios/,input $(SCENARIOS)) core/* explain/causes programs/trace programs/lineup \
  programs/verdict programs/lockstep programs/blame programs/time report report/*
# These two need a header that CMake writes.
SOURCES := $(filter-out %/trace/folder.cpp %/environment.cpp,$(wildcard $(FOLDERS:%=common/%/*.cpp))) \
  $(addprefix common/pairs/,measure/problems.cpp measure/saved_problem.cpp measure/digest.cpp contestant/problem.cpp \
    contestant/reference.cpp contestant/structs.cpp contestant/workspace.cpp contestant/shared_kokkos.cpp \
    device/absent.cpp device/gpu.cpp) common/explain/profiler/profiler_none.cpp
OBJECTS := $(patsubst %.cpp,$(OUT)/%.o,$(TARGET) $(SOURCES))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# From an archive, the linker takes only what the parsers need.
$(OUT)/fuzz: $(OBJECTS)
	rm -f $@.a
	$(AR) qcs $@.a $^
	$(CXX) $(SANITIZERS) -fsanitize=fuzzer $@.a -lcsv -lminizip -lz -o $@

$(OUT)/%.o: %.cpp
	mkdir -p $(@D)
	$(CXX) -std=c++17 -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -DFMT_HEADER_ONLY \
	  $(SANITIZERS) -fsanitize=fuzzer-no-link -MMD -MP \
	  -I. -Icommon -Icommon/include -c $< -o $@

-include $(OBJECTS:.o=.d)
