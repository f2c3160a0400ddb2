# No -march=native: every processor should compute the same race.
CXXFLAGS = -std=c++20 -O2 -march=x86-64-v3 -DNDEBUG -Wall -Wextra -Werror -isystem /usr/include/eigen3 $(EXTRA)
SOURCES := $(dir $(lastword $(MAKEFILE_LIST)))src
PILOT = line_planner estimator attitude car control lap_finder pilot recovery road_map road_view
PERCEPTION = network sky_gyro ground_flow perception steadying
vpath %.cpp $(SOURCES) $(SOURCES)/../bench

driver: $(PERCEPTION:=.o) $(PILOT:=.o) main.o
true_state: $(PILOT:=.o) true_state.o
driver true_state:
	$(CXX) $(CXXFLAGS) $^ -o $@

%.o: %.cpp $(wildcard $(SOURCES)/*.h)
	$(CXX) $(CXXFLAGS) -I$(SOURCES) -c $< -o $@
