// A C++ user, whose own runtime may be older than the one that wavetrace's dependencies need.
#include <wavetrace/wavetrace.h>

#include <iostream>

int main() {
    std::cout << wt_version() << '\n';
}
