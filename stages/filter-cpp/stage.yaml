contract: filter
description: The filter stage in C++, with the standard library alone.
needs: [c++]
# Moved into place, so that another run never starts a half-written program.
build: c++ -std=c++17 -O1 -o filter.$$.part filter.cpp && mv filter.$$.part filter
run: ./filter
