/* What a plan is asked for. */
#ifndef TETMC_STUDY_PLAN_GOALS_H
#define TETMC_STUDY_PLAN_GOALS_H

#include "config/settings.h"
#include "tetmc_plan.h"

enum { MAX_GOALS = 64 };

/* At least `share` of a region gets `dose` or more; if it `spares`, at most that share does. */
typedef struct {
    int region;
    bool spares;
    double dose; /* J/mm² */
    double share;
} Goal;

typedef struct {
    Goal goals[MAX_GOALS]; /* Those that cover come first. */
    int count, source_count;
    double limits[MAX_SOURCES]; /* W */
} Goals;

tetmc_status goals_read(const tetmc_plan_options *options, const Settings *settings, Goals *goals,
                        tetmc_error *err);

/* The dose that the planned config holds a region against: that of its first goal, or 0 if it has none. */
double goals_threshold(const Goals *goals, int region);

#endif
