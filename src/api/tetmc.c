#include "tetmc.h"

const char *tetmc_version(void) { return TETMC_VERSION_TEXT; }
