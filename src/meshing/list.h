/* The lists that meshing uses most. */
#ifndef TETMC_MESHING_LIST_H
#define TETMC_MESHING_LIST_H

#include "base/growing_list.h"
#include "transport/vector.h"

typedef LIST(int32_t) IndexList;
typedef LIST(Vector) VectorList;

#endif
