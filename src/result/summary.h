/* The summary of a run, as the JSON of docs/result-file.md. */
#ifndef TETMC_RESULT_SUMMARY_H
#define TETMC_RESULT_SUMMARY_H

#include "result/estimate.h"
#include "tetmc_run.h"

#include <jansson.h>

struct tetmc_summary {
    json_t *tree;
};

static inline const json_t *summary_tree(const tetmc_summary *summary) { return summary->tree; }

typedef struct {
    const char *device, *device_name, *ended_by;
    double photons_per_ms, load_seconds, pilot_seconds, transport_seconds, write_seconds;
    double precision_reached; /* With run.precision. */
} RunFacts;

/* `settings` are those of the sweep's `point`, which is 0 for a plain run. */
tetmc_status summary_create(const Outcome *outcome, const Settings *settings, uint32_t point,
                            const RunFacts *facts, tetmc_summary **summary, tetmc_error *err);

/* `at` is where the text came from. */
tetmc_status summary_parse(const char *text, Location at, tetmc_summary **summary, tetmc_error *err);

/* For free(); null when out of memory. */
char *summary_json(const tetmc_summary *summary);

/* As tetmc_summary_value. */
bool summary_value(const tetmc_summary *summary, const char *name, double *value, double *error);

void summary_add_write_seconds(tetmc_summary *summary, double seconds);

/* Accepts null. */
void summary_free(tetmc_summary *summary);

/* As JSON, in which NaN and infinity are null. */
json_t *json_measured(double value);
json_t *json_estimate(Estimate estimate);
Estimate estimate_of_json(const json_t *estimate);

/* Adds a member, or with a null key an element. Jansson's setters take null for any argument, so one failure
 * is enough to turn a whole object into null. */
void set_or_drop(json_t **object, const char *key, json_t *value);

typedef struct {
    uint64_t traced, lost, cut;
} PhotonCounts;

/* What every summary starts with. */
json_t *facts_json(const RunSettings *run, const RunFacts *facts, PhotonCounts photons);

#endif
