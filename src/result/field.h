/* A map in physical units with its relative errors, made from the batches of a tally. */
#ifndef TETMC_RESULT_FIELD_H
#define TETMC_RESULT_FIELD_H

#include "result/estimate.h"

/* Where a map's cells are, and what they mean. */
typedef struct {
    char path[512];
    const char *units;
    H5Shape shape;
    Channels channels;
    uint64_t first_cell; /* In a map row. */
    size_t length;       /* Of one gate. */
    uint32_t gates;
    bool gates_apart;      /* Else they are added up. */
    bool less_previous;    /* The `length` cells before these are subtracted. */
    const int32_t *order;  /* The output's index of each cell; null for the same. */
    double factor;         /* From the mean per photon to the units... */
    const double *factors; /* ...times this for each cell, if not null. */
} FieldPlan;

typedef struct {
    float *values, *errors;
    size_t length;
} Field;

/* Pooled with the earlier results. It must be freed after a failure too. */
tetmc_status field_create(const Outcome *outcome, const FieldPlan *plan, Field *field, tetmc_error *err);
void field_free(Field *field);

/* Reads what an earlier result has at the plan's path. */
tetmc_status field_read(Earlier *earlier, const FieldPlan *plan, Field *field, tetmc_error *err);

/* The values at `group` + `path`, and the errors beside them. */
void field_write(H5File *file, const char *group, const FieldPlan *plan, const Field *field);

/* The tets' fluence, all gates together. `factors` gets an array for free(), which the plan borrows. */
tetmc_status field_plan_fluence(const Outcome *outcome, FieldPlan *plan, double **factors, tetmc_error *err);

#endif
