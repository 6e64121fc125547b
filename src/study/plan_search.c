/* Each goal bounds a quantile of doses that are linear in the powers. That is not convex, and has many kinks,
 * so the search smooths the quantiles, less at each stage, and starts from several places. MINPACK's
 * Levenberg-Marquardt method does the steps. Its variables are the square roots of the powers, so that none
 * is negative and their sum of squares is the total; each miss is one more residual, with a large weight.
 *
 * That settles the powers' ratios. All doses are proportional to their common scale, which is then found
 * exactly, from the doses as they are. Doses and margins are natural logarithms here. */
#include "study/plan_search.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "config/powers.h"
#include "study/plan_doses.h"

#include <minpack.h>
#include <string.h>

/* While the goals cannot be met, a stage eases them by a part of the present miss. Only the worst then pull,
 * so the stages tend to the least worst miss, and not to the least sum of squares. */
typedef struct {
    double width, easing;
} Stage;

static const Stage stages[] = {{0.1, 0},    {0.05, 0},    {0.03, 0},    {0.02, 0.5},   {0.01, 0.7},
                               {0.01, 0.9}, {0.005, 0.5}, {0.005, 0.9}, {0.002, 0.95}, {0.002, 0.95}};

#define MISS_WEIGHT 40.0
#define LIMIT_WEIGHT 10.0 /* Times that of a miss. */
#define LEAST_MARGIN 1e-3
#define MOST_MARGIN 0.5
#define FAINT_SOURCE 0.01 /* Of the total: such a source is switched off if that costs next to nothing. */
#define NEXT_TO_NOTHING 1e-3
#define POWER_DIGITS 6

enum { MOST_STARTS = 9, STAGES_OF_A_START = 2, MOST_EVALUATIONS = 60 };

typedef struct {
    double powers[MAX_SOURCES];
    double miss;  /* The worst; 0 or less if the goals are met. */
    double lack;  /* The same, with the margins. */
    double score; /* Lower is better. */
} Trial;

typedef struct {
    const Goals *goals;
    int sources;
    GoalDoses doses[MAX_GOALS];
    bool dark[MAX_GOALS]; /* No powers could move its dose from 0. */
    double margins[MAX_GOALS];
    Trial best;

    /* Of a stage. */
    double width, weight;
    double unit;               /* W, of a variable of 1. */
    double targets[MAX_GOALS]; /* For the smoothed doses. */
    double *work;
} Search;

static double total_of(const double *powers, int count) {
    double total = 0;
    for (int i = 0; i < count; i++) total += powers[i];
    return total;
}

/* The scales of a trial's powers between which the goals are met with this part of their margins. */
typedef struct {
    double least, most;
} Room;

static Room room_of(const Search *search, const double *needed, double part) {
    Room room = {-INFINITY, INFINITY};
    for (int i = 0; i < search->goals->count; i++) {
        if (search->dark[i]) continue;
        if (search->goals->goals[i].spares)
            room.most = fmin(room.most, needed[i] - part * search->margins[i]);
        else
            room.least = fmax(room.least, needed[i] + part * search->margins[i]);
    }
    return room;
}

/* The scale with the least power or else the least miss, up to the `highest` that the limits allow. */
static double scale_in(Room room, double highest) {
    return fmin(highest, room.least <= room.most ? room.least : (room.least + room.most) / 2);
}

static double miss_in(Room room, double highest) {
    const double scale = scale_in(room, highest);
    return fmax(room.least - scale, scale - room.most);
}

/* Gives the powers their scale, and the trial its score. */
static void settle(Search *search, Trial *trial) {
    const Goals *goals = search->goals;
    double needed[MAX_GOALS], highest = INFINITY, part = 1;
    for (int i = 0; i < search->sources; i++) {
        trial->powers[i] = fmin(trial->powers[i], goals->limits[i]);
        if (trial->powers[i] > 0) highest = fmin(highest, log(goals->limits[i] / trial->powers[i]));
    }
    for (int i = 0; i < goals->count; i++)
        needed[i] = log(goals->goals[i].dose / goal_dose(&search->doses[i], trial->powers));
    const Room bare = room_of(search, needed, 0);
    trial->miss = trial->lack = trial->score = INFINITY;
    if (!isfinite(bare.least)) return;
    trial->miss = miss_in(bare, highest);
    trial->lack = miss_in(room_of(search, needed, 1), highest);
    if (trial->lack > 0) {
        part = 0;
        for (int bit = 1; bit < 30; bit++)
            if (miss_in(room_of(search, needed, part + ldexp(1, -bit)), highest) <= 0) part += ldexp(1, -bit);
    }
    const double scale = exp(scale_in(room_of(search, needed, part), highest));
    for (int i = 0; i < search->sources; i++) trial->powers[i] *= scale;
    /* A miss outweighs any power, and a lack of margin ten times as much of it. */
    trial->score = trial->miss > 0 ? 1e4 + trial->miss
                                   : log(total_of(trial->powers, search->sources)) + 10 * trial->lack;
}

/* MINPACK passes no pointer to its function. */
static _Thread_local Search *current;

/* The residuals are the variables, then the excesses over the limits, then the goals' misses. */
// NOLINTNEXTLINE(readability-non-const-parameter): MINPACK sets the signature.
static void evaluate(int *rows, int *columns, double *x, double *residuals, double *jacobian, int *stride,
                     int *wanted) {
    Search *search = current;
    const Goals *goals = search->goals;
    const size_t count = (size_t)*columns, column = (size_t)*stride;
    const bool with_slopes = *wanted == 2;
    double powers[MAX_SOURCES], slopes[MAX_SOURCES];
    memset(with_slopes ? jacobian : residuals, 0,
           (with_slopes ? column * count : (size_t)*rows) * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        powers[i] = goals->limits[i] > 0 ? search->unit * x[i] * x[i] : 0;
        const double excess = powers[i] > goals->limits[i] ? log(powers[i] / goals->limits[i]) : 0;
        const double weight = excess > 0 ? LIMIT_WEIGHT * search->weight : 0;
        if (with_slopes) {
            jacobian[i * column + i] = 1;
            if (excess > 0) jacobian[i * column + count + i] = weight * 2 / x[i];
        } else {
            residuals[i] = x[i];
            residuals[count + i] = weight * excess;
        }
    }
    for (size_t goal = 0; goal < (size_t)goals->count; goal++) {
        if (search->dark[goal]) continue;
        const double weight = goals->goals[goal].spares ? search->weight : -search->weight;
        const double dose =
            goal_smooth_log_dose(&search->doses[goal], powers, search->width, with_slopes ? slopes : NULL);
        const double miss = weight * (dose - search->targets[goal]);
        if (miss <= 0) continue;
        if (!with_slopes) residuals[2 * count + goal] = miss;
        for (size_t i = 0; with_slopes && i < count; i++)
            jacobian[i * column + 2 * count + goal] = weight * slopes[i] * 2 * search->unit * x[i];
    }
}

static void aim_stage(Search *search, const Trial *trial, Stage stage) {

    search->width = stage.width;
    search->weight = MISS_WEIGHT * (trial->lack > 0 ? 25 : 1);
    search->unit = total_of(trial->powers, search->sources);
    for (int i = 0; i < search->goals->count; i++) {
        const Goal *goal = &search->goals->goals[i];
        const double exact = goal_pick_tets(&search->doses[i], trial->powers);
        const double blur =
            exact > 0 ? goal_smooth_log_dose(&search->doses[i], trial->powers, stage.width, NULL) - log(exact)
                      : 0;
        /* A plan that cannot be met needs no margins. */
        const double inside = trial->miss > 0 ? LEAST_MARGIN - stage.easing * trial->miss
                                              : search->margins[i] - stage.easing * trial->lack;
        search->targets[i] = log(goal->dose) + blur + (goal->spares ? -inside : inside);
    }
}

static size_t work_length(const Search *search) {
    const size_t columns = (size_t)search->sources, rows = 2 * columns + (size_t)search->goals->count;
    return rows * (columns + 2) + 6 * columns;
}

static void descend(Search *search, Trial *trial) {
    int columns = search->sources, rows = 2 * columns + search->goals->count, pivots[MAX_SOURCES];
    const size_t n = (size_t)columns, m = (size_t)rows;
    double *x = search->work, *scales = x + n, *spare = scales + n, *residuals = spare + 4 * n;
    /* A variable at 0 has no slope, and could never leave it. */
    for (size_t i = 0; i < n; i++) {
        x[i] =
            sqrt(fmin(fmax(trial->powers[i], 1e-4 * search->unit), search->goals->limits[i]) / search->unit);
        scales[i] = 1;
    }
    double tolerance = 1e-6, no_tolerance = 0, first_step = 0.5;
    int most = MOST_EVALUATIONS, own_scales = 2, silent = 0, outcome = 0, evaluations = 0, jacobians = 0;
    current = search;
    lmder_(evaluate, &rows, &columns, x, residuals, residuals + 2 * m, &rows, &tolerance, &tolerance,
           &no_tolerance, &most, scales, &own_scales, &first_step, &silent, &outcome, &evaluations,
           &jacobians, pivots, spare, spare + n, spare + 2 * n, spare + 3 * n, residuals + m);
    current = NULL;
    for (size_t i = 0; i < n; i++) trial->powers[i] = search->unit * x[i] * x[i];
}

static void improve(Search *search, Trial trial, size_t first_stage, size_t end_stage) {
    for (size_t stage = first_stage;; stage++) {
        settle(search, &trial);
        if (trial.score < search->best.score) search->best = trial;
        if (stage == end_stage || !isfinite(trial.score)) return;
        aim_stage(search, &trial, stages[stage]);
        descend(search, &trial);
    }
}

/* Equal powers, but for one source that has much more, if `favoured` is one. */
static Trial start_at(const Search *search, int favoured) {
    Trial trial = {.score = INFINITY};
    double level = 1;
    for (int i = 0; i < search->sources; i++)
        if (search->goals->limits[i] > 0) level = fmin(level, search->goals->limits[i]);
    for (int i = 0; i < search->sources; i++)
        if (search->goals->limits[i] > 0)
            trial.powers[i] = level * (favoured < 0 || i == favoured ? 1 : 0.05);
    return trial;
}

static tetmc_status set_margins(Search *search, const Outcome *outcome, tetmc_error *err) {
    for (int i = 0; i < search->goals->count; i++) {
        DoseReadings readings;
        TRY(goal_readings(outcome, &search->goals->goals[i], search->best.powers, &readings, err));
        search->margins[i] =
            fmin(fmax(MARGIN_ERRORS * relative_error(readings.dose_at_share), LEAST_MARGIN), MOST_MARGIN);
    }
    settle(search, &search->best);
    return TETMC_OK;
}

static void switch_off_faint_sources(Search *search) {
    const double score = search->best.score, total = total_of(search->best.powers, search->sources);
    for (int i = 0; i < search->sources; i++) {
        Trial trial = search->best;
        if (trial.powers[i] == 0 || trial.powers[i] > FAINT_SOURCE * total) continue;
        trial.powers[i] = 0;
        settle(search, &trial);
        if (trial.score <= score + NEXT_TO_NOTHING) search->best = trial;
    }
}

static tetmc_status run_search(Search *search, const Outcome *outcome, tetmc_error *err) {
    const Goals *goals = search->goals;
    search->best = start_at(search, -1);
    for (int i = 0; i < goals->count; i++) {
        TRY(goal_doses_create(outcome, &goals->goals[i], &search->doses[i], err));
        search->dark[i] = goal_dose(&search->doses[i], search->best.powers) == 0;
    }
    TRY(ALLOCATE(search->work, work_length(search), err));
    const int favourites = search->sources == 1            ? 0
                           : search->sources < MOST_STARTS ? search->sources
                                                           : MOST_STARTS - 1;
    for (int i = -1; i < favourites; i++)
        improve(search, start_at(search, i < 0 ? i : i * search->sources / favourites), 0, STAGES_OF_A_START);
    /* The errors depend on the powers, so they are taken again once those have all but settled. */
    TRY(set_margins(search, outcome, err));
    improve(search, search->best, STAGES_OF_A_START, COUNT_OF(stages));
    TRY(set_margins(search, outcome, err));
    improve(search, search->best, STAGES_OF_A_START + 2, COUNT_OF(stages));
    if (isfinite(search->best.score)) switch_off_faint_sources(search);
    return TETMC_OK;
}

tetmc_status plan_search(const Outcome *outcome, const Goals *goals, double *powers, tetmc_error *err) {
    Search search = {.goals = goals, .sources = goals->source_count};
    const tetmc_status status = run_search(&search, outcome, err);
    for (int i = 0; i < search.sources; i++) {
        const double rounded = strtod(number_text(search.best.powers[i], POWER_DIGITS).text, NULL);
        powers[i] = rounded == 0 || goals->limits[i] < LEAST_POWER
                        ? 0
                        : fmin(fmax(rounded, LEAST_POWER), goals->limits[i]);
    }
    for (int i = 0; i < goals->count; i++) goal_doses_free(&search.doses[i]);
    free(search.work);
    return status;
}
