/* The dose that a goal's share of its region gets, as a function of the sources' powers. */
#ifndef TETMC_STUDY_PLAN_DOSES_H
#define TETMC_STUDY_PLAN_DOSES_H

#include "result/dose_sample.h"
#include "study/plan_goals.h"

/* Of the tets below, near and above a goal's dose, each. */
enum { MOST_PICKS = 4096 };

typedef struct {
    size_t count, sources;
    double share;
    double smooth_share; /* Just inside the tet that decides the exact dose. */
    float *volumes;      /* Each tet's share of the region. */
    float *per_watt;     /* [tet][source], J/mm² */
    float *doses;        /* Room to work in. */
    /* The tets that stand for all in the smooth dose. */
    struct Picks {
        size_t count, tets[3 * MOST_PICKS];
        float volumes[3 * MOST_PICKS], doses[3 * MOST_PICKS];
        double logs[3 * MOST_PICKS];
    } * picks;
} GoalDoses;

/* From a run with the sources apart. It must be freed after a failure too. */
tetmc_status goal_doses_create(const Outcome *outcome, const Goal *goal, GoalDoses *doses, tetmc_error *err);
void goal_doses_free(GoalDoses *doses);

/* J/mm² for powers in W, as a summary would have it. It has a kink wherever another tet decides it. */
double goal_dose(GoalDoses *doses, const double *powers);

/* The same, and it picks the tets for the smooth dose at powers like these, so that a large region costs no
 * more than a small one. */
double goal_pick_tets(GoalDoses *doses, const double *powers);

/* Its logarithm, were each tet's dose spread over a factor of about exp(`width`), which removes the kinks.
 * `slopes`, if not null, gets the derivative by each power. */
double goal_smooth_log_dose(GoalDoses *doses, const double *powers, double width, double *slopes);

/* What a run with these powers would read for the goal, and with what errors. */
tetmc_status goal_readings(const Outcome *outcome, const Goal *goal, const double *powers,
                           DoseReadings *readings, tetmc_error *err);

#endif
