/* What a fit must know of each kind of reading, by the reading's name. */
#ifndef TETMC_STUDY_FIT_KINDS_H
#define TETMC_STUDY_FIT_KINDS_H

#include "base/quantity.h"
#include "config/settings.h"

typedef struct {
    const char *pattern; /* Of its names, for fnmatch. A curve's bins add a dot and their number. */
    Quantity quantity;
    const char *unit; /* For a plain quantity that has one. */
    bool is_light;    /* In proportion to the light that arrives, so a free scale applies. */
    bool is_share;    /* Of the launched power. */
    bool is_leftover; /* Of the ledger; it says nothing about the tissue. */
    double period;    /* Of an angle. */
    /* The rest is for curves. */
    const char *axis; /* The heading of the column that says where on the curve a value is. */
    Quantity axis_quantity;
    double (*place)(const DetectorSettings *detector, size_t bin); /* The bin's centre on that axis. */
    bool is_timed;       /* An instrument blurs it, and its noise is that of counts. */
    bool has_even_noise; /* It does not fall with the curve. */
} ReadingKind;

/* Never null: a reading of an unknown kind is a plain number. */
const ReadingKind *reading_kind(const char *name);

/* The kind of curve that has this heading, or its plural, for its axis; else null. */
const ReadingKind *reading_kind_of_axis(const char *heading);

#endif
