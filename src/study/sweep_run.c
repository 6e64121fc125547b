/* Runs a sweep's points and turns their summaries into rows. */
#include "base/guest.h"
#include "base/input_files.h"
#include "base/memory.h"
#include "base/size_limit.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "mesh/mesh.h"
#include "result/summary.h"
#include "run/job_files.h"
#include "study/csv_rows.h"
#include "study/identity.h"
#include "study/journal.h"
#include "study/points.h"

#include <string.h>

typedef struct {
    const tetmc_sweep *sweep;
    const tetmc_sweep_options *options;
    bool writes; /* Rank 0 does. */
    tetmc_config **configs;
    char **outputs; /* Null without result files. */
    Journal journal;
    json_t *columns; /* Null until there is a row. */
    FILE *table;     /* Collects the lines for `csv_file`. */
    size_t done;
} SweepRun;

static tetmc_status make_points(SweepRun *run, tetmc_error *err) {
    const tetmc_sweep *sweep = run->sweep;
    const double bytes_a_point = (double)(sweep->base->count + 64) * sizeof(Statement *);
    TRY(memory_require(bytes_a_point * (double)sweep->size, NOWHERE, "the sweep", "split it into several",
                       err));
    run->configs = memory_zeroed(sweep->size, sizeof(tetmc_config *));
    if (!run->configs) return OUT_OF_MEMORY(err);
    for (size_t i = 0; i < sweep->size; i++) TRY(sweep_config(sweep, i, &run->configs[i], err));
    if (!run->options->result_stem) return TETMC_OK;
    TRY(ALLOCATE(run->outputs, sweep->size, err));
    const int digits = snprintf(NULL, 0, "%zu", sweep->size);
    for (size_t i = 0; i < sweep->size; i++) {
        char *path = NULL;
        if (asprintf(&path, "%s.%0*zu.hdf", run->options->result_stem, digits, i + 1) < 0)
            return OUT_OF_MEMORY(err);
        run->outputs[i] = path;
    }
    return TETMC_OK;
}

/* Adds the point's values to the message. */
static tetmc_status blame_point(const tetmc_sweep *sweep, size_t point, tetmc_status status,
                                tetmc_error *err) {
    char values[300] = "";
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        for (size_t i = 0; i < sweep->axes[axis].column_count; i++)
            snprintf(values + strlen(values), sizeof values - strlen(values), "%s%s=%s",
                     *values ? ", " : ": ", sweep->axes[axis].columns[i].title,
                     sweep_cells(sweep, axis, point)[i].shown);
    error_set(err, (Location){err->file, err->line}, err->remedy, "%s (at point %zu%s)", err->cause,
              point + 1, values);
    return status;
}

static bool same_key(const Statement *a, const Statement *b, const Settings *settings) {
    if (!a || !b || a->kind != b->kind || a->option != b->option) return false;
    if (a->kind == SECTION_region)
        return settings_find_region(settings, a->name) == settings_find_region(settings, b->name);
    return !a->name || strcasecmp(a->name, b->name) == 0;
}

/* It takes the settings to know that region.2.mua and region.dermis.mua are one key. */
static tetmc_status refuse_repeated_keys(const tetmc_sweep *sweep, const Settings *settings,
                                         tetmc_error *err) {
    for (const Axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        for (size_t i = 0; i < axis->column_count; i++)
            for (const Axis *earlier = sweep->axes; earlier <= axis; earlier++)
                for (size_t j = 0; j < (earlier == axis ? i : earlier->column_count); j++)
                    if (same_key(axis->cells[i].statement, earlier->cells[j].statement, settings))
                        return BAD_INPUT(err, IN_FILE(axis->cells[i].statement->file),
                                         "give all its values in one list", "`%s` is swept twice",
                                         axis->columns[i].title);
    return TETMC_OK;
}

static tetmc_status resolve_first_point(const SweepRun *run, const Mesh *mesh, Settings *settings,
                                        tetmc_error *err) {
    RegionName *regions = NULL;
    TRY(ALLOCATE(regions, mesh->region_count, err));
    for (int i = 0; i < mesh->region_count; i++)
        regions[i] = (RegionName){mesh->regions[i].label, mesh->regions[i].name};
    const tetmc_status status =
        settings_resolve(run->configs[0], regions, mesh->region_count, NULL, settings, err);
    free(regions);
    return status == TETMC_OK ? refuse_repeated_keys(run->sweep, settings, err) : status;
}

/* No point's file may replace what another point reads. */
static tetmc_status protect_inputs(const SweepRun *run, const Settings *first, const Mesh *mesh,
                                   tetmc_error *err) {
    const tetmc_sweep *sweep = run->sweep;
    TRY(config_note_inputs(sweep->base, err));
    TRY(input_files_note_all(&mesh->files, err));
    for (const Axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        for (size_t i = 0; i < axis->cell_count; i++)
            if (axis->cells[i].statement) TRY(statement_note_input(axis->cells[i].statement, err));
    for (size_t i = 0; run->outputs && i < sweep->size; i++)
        TRY(job_files_check(first, run->outputs[i], err));
    return TETMC_OK;
}

static tetmc_status open_outputs(SweepRun *run, const Settings *first, const Mesh *mesh, tetmc_error *err) {
    const tetmc_sweep_options *options = run->options;
    TRY(protect_inputs(run, first, mesh, err));
    if (options->csv_file) TRY(staged_file_open_spool(options->csv_file, &run->table, err));
    if (run->outputs) TRY(staged_file_probe(run->outputs[0], err));
    if (!options->journal_stem) return TETMC_OK;
    json_t *identity = identity_create(run->sweep, first, mesh->digest, run->outputs != NULL);
    if (!identity) return OUT_OF_MEMORY(err);
    const tetmc_status status = journal_open(&run->journal, options->journal_stem, identity, options->resume,
                                             run->sweep->size, &run->columns, &options->log, err);
    json_decref(identity);
    return status;
}

static tetmc_status emit_line(void *user, const char *line, tetmc_error *err) {
    const SweepRun *run = user;
    if (run->table) {
        SIZE_LIMIT_SCOPE();
        if (fputs(line, run->table) == EOF) return staged_file_failure(run->options->csv_file, err);
    }
    HOST_SCOPE();
    return run->options->write_csv ? run->options->write_csv(run->options->user, line, err) : TETMC_OK;
}

static tetmc_status emit_header(SweepRun *run, tetmc_error *err) {
    char *line = run->columns ? csv_header(run->sweep, run->columns, run->outputs != NULL) : NULL;
    const tetmc_status status = line ? emit_line(run, line, err) : OUT_OF_MEMORY(err);
    free(line);
    return status;
}

static tetmc_status emit_row(SweepRun *run, size_t point, const json_t *summary, tetmc_error *err) {
    if (!run->columns) {
        run->columns = csv_columns(summary);
        TRY(emit_header(run, err));
    }
    char *line = csv_row(run->sweep, point, run->columns, summary, run->outputs ? run->outputs[point] : NULL,
                         &run->options->log);
    tetmc_status status = line ? journal_append(&run->journal, run->columns, line, err) : OUT_OF_MEMORY(err);
    if (status == TETMC_OK) status = emit_line(run, line, err);
    free(line);
    return status;
}

/* The engine calls this as it would a host's function. */
static tetmc_status take_point(void *user, size_t point, const tetmc_summary *summary, tetmc_error *err) {
    GUEST_SCOPE();
    SweepRun *run = user;
    const tetmc_sweep_options *options = run->options;
    if (run->writes && (options->write_csv || run->table || run->journal.file)) {
        char *text = summary_json(summary);
        json_t *tree = text ? json_loads(text, 0, NULL) : NULL;
        const tetmc_status status = tree ? emit_row(run, point, tree, err) : OUT_OF_MEMORY(err);
        json_decref(tree);
        free(text);
        TRY(status);
    }
    run->done = point + 1;
    HOST_SCOPE();
    return options->report ? options->report(options->user, point, summary, err) : TETMC_OK;
}

static tetmc_status prepare(SweepRun *run, const Mesh *mesh, tetmc_error *err) {
    TRY(make_points(run, err));
    Settings first = {0};
    tetmc_status status = resolve_first_point(run, mesh, &first, err);
    if (status == TETMC_OK && run->writes) status = open_outputs(run, &first, mesh, err);
    settings_free(&first);
    TRY(status);
    run->done = run->journal.rows;
    if (run->done) TRY(emit_header(run, err));
    return journal_replay(&run->journal, emit_line, run, err);
}

/* Tells every rank how many points the journal holds, and whether all of them are ready. */
static tetmc_status agree(SweepRun *run, tetmc_status prepared, tetmc_error *err) {
    const tetmc_team *team = run->options->team;
    if (!team || team->size <= 1) return prepared;
    uint64_t shared[] = {run->done, prepared == TETMC_FAILED, prepared == TETMC_BAD_INPUT};
    HOST_SCOPE();
    const bool heard = team->sum(team->user, shared, COUNT_OF(shared));
    TRY(prepared);
    run->done = shared[0];
    if (heard && !shared[1] && !shared[2]) return TETMC_OK;
    error_set(err, NOWHERE, "see its message", "another rank could not start the sweep");
    return shared[2] ? TETMC_BAD_INPUT : TETMC_FAILED;
}

static tetmc_status run_points(SweepRun *run, tetmc_engine *engine, const Mesh *mesh, tetmc_error *err) {
    const size_t size = run->sweep->size;
    TRY(agree(run, prepare(run, mesh, err), err));
    const tetmc_points points = {(const tetmc_config *const *)run->configs,
                                 size,
                                 (const char *const *)run->outputs,
                                 run->done,
                                 take_point,
                                 run};
    size_t failed = size;
    const tetmc_status status = run->done < size ? points_run(engine, mesh, &points, &failed, err) : TETMC_OK;
    if (status != TETMC_OK) return failed < size ? blame_point(run->sweep, failed, status, err) : status;
    if (!run->table || run->done < size) return TETMC_OK;
    return staged_file_write_spool(run->options->csv_file, run->table, err);
}

tetmc_status sweep_run(const tetmc_sweep *sweep, tetmc_engine *engine, const tetmc_mesh *mesh,
                       const tetmc_sweep_options *options, size_t *points_done, tetmc_error *err) {
    SweepRun run = {.sweep = sweep, .options = options, .writes = !options->team || options->team->rank == 0};
    const tetmc_status status = run_points(&run, engine, mesh, err);
    if (points_done) *points_done = run.done;
    journal_close(&run.journal, status == TETMC_OK && run.done == sweep->size);
    for (size_t i = 0; i < sweep->size; i++) {
        if (run.configs) config_free(run.configs[i]);
        if (run.outputs) free(run.outputs[i]);
    }
    if (run.table) fclose(run.table);
    free(run.configs);
    free(run.outputs);
    json_decref(run.columns);
    return status;
}
