/* Numbers as spreadsheets show them: 1,5 and 1.000.000, (0.30) and −0.3. What a comma or a point means is
 * learnt from the whole table, and a number that could still mean two things is refused or marked. */
#ifndef TETMC_FORMATS_CELL_NUMBERS_H
#define TETMC_FORMATS_CELL_NUMBERS_H

#include "base/error.h"

#include <stdbool.h>

enum { LONGEST_CELL = 1024 };

typedef enum {
    COLUMN_TEXT,
    COLUMN_LABEL, /* Text, or a number that is only copied to the output. */
    COLUMN_NUMBER,
    COLUMN_WHOLE_NUMBER,
    COLUMN_VECTOR, /* A fixed count of numbers, so a misread comma cannot go unnoticed. */
    COLUMN_LIST    /* Any count of numbers. */
} ColumnKind;

typedef struct {
    char delimiter;              /* Of the cells; 0 for a single column. */
    bool has_commas, has_points; /* Some number has one that can only be its decimal mark. */
    bool presumes_commas;        /* Decimals have commas, unless some number shows that they have points. */
} Notation;

typedef struct {
    char text[LONGEST_CELL + 64]; /* With room for a unit. */
    bool is_in_doubt;             /* This is the likelier of two readings. */
} CellValue;

void notation_learn(Notation *notation, const char *cell, ColumnKind kind);

/* Once every cell is learnt from, gives a cell's text as quantity_parse reads it. What is no number in any
 * notation is left for that to refuse. */
tetmc_status notation_rewrite(const Notation *notation, const char *cell, ColumnKind kind, Location at,
                              CellValue *value, tetmc_error *err);

#endif
