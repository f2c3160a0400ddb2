# The one build: make -f build.mk SOURCES=FOLDER, in an empty folder, gives ./solver.
HARNESS := $(dir $(lastword $(MAKEFILE_LIST)))
CXXFLAGS := -std=c++20 -O3 -march=native -fopenmp -DNDEBUG -MMD -MP \
    -isystem /usr/include/eigen3 -I$(HARNESS)include $(DEBUG_FLAGS)
OBJECTS := $(patsubst $(SOURCES)/%.cpp,%.o,$(sort $(wildcard $(SOURCES)/*.cpp)))

solver: $(OBJECTS)
	$(if $^,,$(error there is no .cpp file to build))
	g++ -fopenmp -static-libstdc++ -o $@ $^

%.o: $(SOURCES)/%.cpp
	g++ $(CXXFLAGS) -c -o $@ $<

-include $(OBJECTS:.o=.d)
