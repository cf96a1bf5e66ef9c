#include "runtime/cli/dispatch.hpp"

int main(int argc, char** argv) { return troupe::cli::dispatch({argv + 1, argv + argc}); }
