# HEADERS is a folder with TORCS's headers, which Debian's packages leave out.
TORCS = /usr/lib/x86_64-linux-gnu/torcs
CXXFLAGS = -std=c++17 -O2 -Wall -Wextra -Werror -fPIC -shared -isystem $(HEADERS)

install:
	$(CXX) $(CXXFLAGS) headless.cpp -Wl,--no-as-needed -lOSMesa -o $(TORCS)/lib/libheadless.so
	$(CXX) $(CXXFLAGS) cockpit.cpp camera.cpp road.cpp -lOSMesa -lplibssg -lplibsg -lplibul \
		-o $(TORCS)/modules/simu/cockpit.so
