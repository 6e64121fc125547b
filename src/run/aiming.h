/* Finds an aimed run's targets.
 *
 * A run goes in stages, each several times as long as all before it, and pilots of a fraction of its length
 * come before each. So pilots are sized to the run however it ends. The stages begin at fixed photon numbers
 * and the pilots are repeatable, so a run that is resumed finds the same targets again, and no file needs to
 * hold them. */
#ifndef TETMC_RUN_AIMING_H
#define TETMC_RUN_AIMING_H

#include "run/pilot.h"

/* One that has only its first three members is before its first stage. */
typedef struct {
    bool is_on_gpus;   /* On any rank. */
    bool is_brief;     /* Its pilots are smaller, and take it for granted that aiming pays. */
    bool wants_byways; /* See worth_raise_byways. */
    Pilots pilots;
    int stage_count, round_count; /* Begun so far. */
    uint64_t next_stage;          /* The photon with which the next begins. */
    float *light, *worth;         /* Of each cell; see target_rules.h. */
    struct {
        int even, backward, forward;
    } restraint;             /* Of each kind of targets; see Flight. */
    double shares[MAX_AIMS]; /* Of the effort, for each aim. */
    uint32_t *thresholds;    /* Of the grid's points. */
    TargetView targets;      /* Without weights while the plain walk is as good. */
    bool is_settled;         /* It is known which of the two is better. */
    double cost;   /* In the last trial: the worst aim's relative variance times the work, for one photon. */
    bool is_final; /* More pilots would gain nothing. */
} Aiming;

/* Runs the pilots of every stage up to that of the job's next photon, and gives `scene`, which is the job's,
 * its targets. The back end must hold nothing of the job's, and must begin it anew. */
tetmc_status aiming_advance(Aiming *aiming, Tracer *job, Scene *scene, tetmc_error *err);

void aiming_free(Aiming *aiming);

#endif
