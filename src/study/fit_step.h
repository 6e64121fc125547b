/* The step that fits the data best, by what one set of runs tells of the model around them. */
#ifndef TETMC_STUDY_FIT_STEP_H
#define TETMC_STUDY_FIT_STEP_H

#include "study/fit_model.h"

/* The parameters' positions, and then the logarithms of the free scales. */
enum { MAX_UNKNOWNS = MAX_PARAMETERS + MAX_SCALES };

/* Data that lie further than this from the fit more likely have a wrong model than so much noise. */
#define LARGE_SCATTER 0.1

/* Of one datum, after the step. */
typedef struct {
    double fitted;
    double data_variance, noise_variance;
    double weight; /* One over their sum; 0 if too few photons fed it, which leaves it out. */
    /* The factor on its weight in the step. A run that happens to be high also has high slopes, which would
     * pull every fit down where few photons arrive. This brings them to the light's likeliest level. */
    double pull;
} Weighed;

typedef struct {
    const FitData *data;
    const Prediction *predictions;
    int parameter_count, unknown_count;
    double lowest[MAX_PARAMETERS], highest[MAX_PARAMETERS]; /* Of the step. */
    double damping[MAX_PARAMETERS]; /* A step of 1 over this counts 1 in chi-squared. */

    double steps[MAX_UNKNOWNS]; /* A scale's is from 1. */
    Weighed *weighed;           /* Room for each datum. */
    size_t fed_count;           /* Of the data that have a weight. */
    double scatter;             /* The relative error that the residuals imply for data that have none. */
    double chi_squared;
    double gain;  /* How much the parameters' step lowers chi-squared. */
    bool is_near; /* The runs were close to the best fit. */
} Step;

/* Fills in the members from `steps` on. */
tetmc_status fit_step_solve(Step *step, tetmc_error *err);

static inline double longest_step(const Step *step) {
    double longest = 0;
    for (int k = 0; k < step->parameter_count; k++) longest = fmax(longest, fabs(step->steps[k]));
    return longest;
}

/* The factor on a datum's prediction. */
static inline double fit_step_scale(const Step *step, const Datum *datum) {
    return datum->scale == NO_SCALE ? 1 : exp(step->steps[step->parameter_count + datum->scale]);
}

/* The datum less `model`; for an angle, the shorter way round. */
static inline double datum_residual(const Datum *datum, double model) {
    return datum->kind->period > 0 ? remainder(datum->value - model, datum->kind->period)
                                   : datum->value - model;
}

#endif
