/* The optodes of a probe, from a CSV table or from a SNIRF file (github.com/fNIRS/snirf). */
#ifndef TETMC_FORMATS_OPTODES_H
#define TETMC_FORMATS_OPTODES_H

#include "base/error.h"
#include "transport/vector.h"

#include <stdbool.h>

enum { MAX_OPTODES = 1024, OPTODE_NAME_SIZE = 64, MAX_PROBE_WAVELENGTHS = 32 };

typedef enum { OPTODE_SOURCE, OPTODE_DETECTOR, OPTODE_KINDS } OptodeKind;

typedef struct {
    char name[OPTODE_NAME_SIZE]; /* Fit to name a config's section, and unique within its kind. */
    Vector position;             /* mm */
    long line;                   /* 0 in a SNIRF file. */
} Optode;

typedef struct {
    Optode of_kind[OPTODE_KINDS][MAX_OPTODES];
    int counts[OPTODE_KINDS];
    /* The rest only a SNIRF file has. */
    double wavelengths[MAX_PROBE_WAVELENGTHS]; /* nm */
    int wavelength_count;
    bool has_pairs, is_measured[MAX_OPTODES][MAX_OPTODES]; /* [source][detector] */
} Optodes;

/* Each fills zeroed `optodes`. `mm_per_unit` is that of the positions; with 0 the file says, and a table that
 * does not is in mm. */
tetmc_status optodes_read(const char *path, double mm_per_unit, const tetmc_log *log, Optodes *optodes,
                          tetmc_error *err);
tetmc_status optodes_read_table(const char *path, double mm_per_unit, const tetmc_log *log, Optodes *optodes,
                                tetmc_error *err);
tetmc_status optodes_read_snirf(const char *path, double mm_per_unit, const tetmc_log *log, Optodes *optodes,
                                tetmc_error *err);

/* For the readers. Blanks and punctuation in the name become _, and an empty one becomes S1, D1 and so on. */
tetmc_status optodes_add(Optodes *optodes, OptodeKind kind, const char *name, Vector position, Location at,
                         tetmc_error *err);

static inline const char *optode_word(OptodeKind kind) {
    return kind == OPTODE_SOURCE ? "source" : "detector";
}

#endif
