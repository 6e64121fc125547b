/* The iterations of a fit: runs, a step, and the choice of the next photons. */
#ifndef TETMC_STUDY_FIT_SEARCH_H
#define TETMC_STUDY_FIT_SEARCH_H

#include "study/fit_errors.h"

typedef enum { FIT_GOES_ON, FIT_CONVERGED, FIT_OUT_OF_ITERATIONS, FIT_INTERRUPTED } FitEnding;

typedef struct {
    FitRuns *runs;
    const FitData *data;
    int max_iterations;

    Trial trial;
    Prediction *predictions;
    double reaches[MAX_PARAMETERS];    /* The longest step that each parameter may take. */
    double last_steps[MAX_PARAMETERS]; /* Of the iteration before. */
    double fewest_photons;             /* At which the search may end. */
    int retreats;

    /* What the last whole iteration has found. There is none until `iterations` is above 0. */
    FitEnding ending;
    int iterations;
    Trial taken;
    Step step;
    Uncertainty uncertainty;
    double values[MAX_PARAMETERS];
    bool is_determined[MAX_PARAMETERS];
    double freedom; /* The data that were fed, less the unknowns that are not at a bound. */
    bool is_poor;
} Search;

/* For a search that has its first three members. Free it after a failure too. */
tetmc_status fit_search_start(Search *search, const double *values, tetmc_error *err);
void fit_search_free(Search *search);

/* One iteration, which may set the ending. */
tetmc_status fit_search_advance(Search *search, tetmc_error *err);

/* Whether the datum is clearly above 0, although too few photons fed its model. */
bool fit_search_is_dark(const Search *search, size_t datum);

static inline bool fit_search_explains_data(const Search *search) {
    return !search->is_poor && search->step.scatter <= LARGE_SCATTER;
}

/* What the errors of a poor fit are multiplied by. */
static inline double fit_search_inflation(const Search *search) {
    return search->is_poor ? sqrt(search->step.chi_squared / fmax(1, search->freedom)) : 1;
}

#endif
