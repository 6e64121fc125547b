/* The sources of MMC and MCX: how many there are, where each starts, and its power. */

#include "import/mmc_beams.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

enum { POSITION, DIRECTION, PARAM1, PARAM2, SOURCE_TABLES };

/* Optode.Source. Each row of Pos is a source, and so is each of several patterns, and each pencil of an
 * array. */
typedef struct {
    Fields fields;
    const char *type;
    Table tables[SOURCE_TABLES];
    Table patterns;    /* As mmc_read_patterns gives them. */
    Table quantiles;   /* AngleInverseCDF. */
    size_t pencils[2]; /* Of an array, along its edges; else 0. */
    size_t count;      /* Of the sources that are written. */
    double first_weight, total_weight;
    double iquv[4];
} SourceGroup;

/* A table of one row serves every source. */
static Quad quad_at(const Table *table, size_t row, double absent_w) {
    double values[4] = {0, 0, 0, absent_w};
    for (size_t i = 0; table->rows && i < table->columns && i < 4; i++)
        values[i] = table->values[(table->rows > 1 ? row : 0) * table->columns + i];
    return (Quad){vector(values[0], values[1], values[2]), values[3]};
}

static double weight_at(const SourceGroup *group, size_t row) {
    const bool is_named = group->first_weight > 0 && (row == 0 || group->tables[POSITION].rows == 1);
    const double weight = is_named ? group->first_weight : quad_at(&group->tables[POSITION], row, 1).w;
    return weight > 0 ? weight : 1;
}

static Beam beam_at(const SourceGroup *group, size_t row, const MmcSettings *settings) {
    const Quad direction = quad_at(&group->tables[DIRECTION], row, 0);
    Beam beam = {.position = quad_at(&group->tables[POSITION], row, 1).xyz,
                 .direction = vector_unit(direction.xyz),
                 .focus = direction.w * settings->mm_per_unit,
                 .param1 = quad_at(&group->tables[PARAM1], row, 0),
                 .param2 = quad_at(&group->tables[PARAM2], row, 0),
                 .settings = settings};
    /* An array's pencils reach from end to end of each edge. */
    for (size_t k = 0, rest = row; k < 2 && group->pencils[k]; rest /= group->pencils[k++])
        beam.position =
            vector_step(beam.position, k ? beam.param2.xyz : beam.param1.xyz,
                        (double)(rest % group->pencils[k]) / fmax(1, (double)group->pencils[k] - 1));
    beam.position = mmc_position(settings, beam.position);
    if (group->quantiles.rows)
        beam.spread = angles_of_quantiles(group->quantiles.values, group->quantiles.columns);
    return beam;
}

static tetmc_status put_no_equal(const SourceGroup *group, size_t index, ImportedJob *job, tetmc_error *err) {
    if (job->import->text)
        return BAD_INPUT(err, IN_FILE(job->import->input), "choose another source",
                         "source %zu, of type '%.20s' with these parameters, has no equal here", index + 1,
                         group->type);
    job->needs_editing = true;
    job_note(job,
             "source %zu, of type '%.20s' with these parameters, has no equal here: the config will not run "
             "until its `type` is set",
             index + 1, group->type);
    return TETMC_OK;
}

static tetmc_status put_tables(const SourceGroup *group, size_t index, const Beam *beam, ImportedJob *job,
                               tetmc_error *err) {
    const Table *patterns = beam->waves.rows ? &beam->waves : &group->patterns;

    if (patterns->rows) TRY(mmc_put_pattern(patterns, index, beam_is_mirrored(beam), job, err));
    char name[24];
    snprintf(name, sizeof name, "profile%d", job->table_count + 1);
    return beam->spread.share_within ? job_put_angles(job, "profile", name, &beam->spread, err) : TETMC_OK;
}

static tetmc_status put_source(const SourceGroup *group, size_t index, Beam *beam, ImportedJob *job,
                               tetmc_error *err) {
    const MmcSettings *settings = beam->settings;
    const bool is_aimed = strcasecmp(group->type, "line") != 0 &&
                          (strcasecmp(group->type, "isotropic") != 0 || group->quantiles.rows);
    if (!isfinite(vector_length(beam->position)))
        return BAD_FIELD(&group->fields, "Pos", "is not finite", err);
    if (is_aimed && !isfinite(vector_length(beam->direction)))
        return BAD_FIELD(&group->fields, "Dir", "gives no direction", err);

    fprintf(job->config, group->count > 1 ? "\n[source.s%zu]\n" : "\n[source]\n", index + 1);
    const char *type = NULL;
    /* With a focal length, MCX takes the quantiles as separate angles, or an array's pencils as bent. */
    if (beam->focus == 0 || !(group->quantiles.rows || group->pencils[0]))
        TRY(mmc_put_beam(group->pencils[0] ? "pencil" : group->type, beam, job, &type, err));
    TRY(type ? put_tables(group, index, beam, job, err) : put_no_equal(group, index, job, err));

    if (!is_aimed) beam->direction = vector(0, 0, 0);
    const Vector centre =
        settings->is_mcx ? mcx_starting_point(beam, job)
                         : mmc_starting_point(beam->position, beam->direction, beam->is_point, settings, job);
    fprintf(job->config, "type = %s\n", type ? type : "unsupported");
    job_put_vector(job, "position", beam->is_line ? vector_sub(centre, beam->half_edges[0]) : centre);
    if (beam->is_line) job_put_vector(job, "end", vector_add(centre, beam->half_edges[0]));
    if (is_aimed) job_put_vector(job, "direction", beam->direction);
    const bool is_polarised =
        group->iquv[0] > 0 && hypot(group->iquv[1], hypot(group->iquv[2], group->iquv[3])) > 0;
    if (is_polarised && is_aimed) mcx_put_stokes(group->iquv, beam, job);
    if (is_polarised && !is_aimed)
        job_note(job, "a source with no direction is unpolarised here, whatever its IQUV");
    if (group->count > 1 && group->patterns.rows <= 1)
        job_put_number(job, "power", weight_at(group, index) / group->total_weight);
    return TETMC_OK;
}

static tetmc_status read_quantiles(SourceGroup *group, tetmc_error *err) {
    const Table *table = &group->quantiles;
    TRY(fields_table(&group->fields, "AngleInverseCDF", &group->quantiles, err));
    if (table->rows && (table->columns < 2 || !table_rises_within(table, 0, 1)))
        return BAD_FIELD(&group->fields, "AngleInverseCDF", "must be a list that rises within 0 to 1", err);
    return TETMC_OK;
}

static tetmc_status read_group(SourceGroup *group, const MmcSettings *settings, ImportedJob *job,
                               tetmc_error *err) {
    static const char *const keys[SOURCE_TABLES] = {"Pos", "Dir", "Param1", "Param2"};
    const Fields *fields = &group->fields;
    Table *tables = group->tables;
    TRY(fields_text(fields, "Type", &group->type, err));
    for (int i = 0; i < SOURCE_TABLES; i++) {
        TRY(fields_table(fields, keys[i], &tables[i], err));
        if (tables[i].rows > 1 && tables[i].rows != tables[POSITION].rows)
            return BAD_FIELD(fields, keys[i], "and Pos have different numbers of rows", err);
    }
    if (tables[POSITION].columns < 3) return BAD_FIELD(fields, "Pos", "must give x, y and z", err);
    if (tables[POSITION].rows > MAX_IMPORTED_OPTODES)
        return BAD_FIELD(fields, "Pos", "has more than 1024 rows", err);
    if (settings->is_mcx) TRY(fields_number(fields, "Weight", &group->first_weight, err));
    if (settings->is_mcx) TRY(read_quantiles(group, err));
    if (settings->is_polarised) TRY(fields_numbers(fields, "IQUV", 4, group->iquv, err));

    const double across = quad_at(&tables[PARAM1], 0, 0).w, along = quad_at(&tables[PARAM2], 0, 0).w;
    if (strcasecmp(group->type, "pencilarray") == 0 && tables[POSITION].rows == 1 && across >= 1 &&
        along >= 1 && across == floor(across) && along == floor(along) &&
        across * along <= MAX_IMPORTED_OPTODES)
        group->pencils[0] = (size_t)across, group->pencils[1] = (size_t)along;
    if (strcasecmp(group->type, "pattern") != 0) return TETMC_OK;
    TRY(mmc_read_patterns(fields, across, along, settings, job, &group->patterns, err));
    if (group->patterns.rows > 1 && tables[POSITION].rows > 1)
        return BAD_FIELD(fields, "Pos", "must have one row where there are several patterns", err);
    return TETMC_OK;
}

/* Only MMC's GPU code heeds the ID. */
static void note_rows_in_mmc(size_t rows, double id, ImportedJob *job) {
    if (id == 0)
        job_note(job,
                 "all %zu rows of Optode.Source.Pos shine, but without an ID MMC launches only the first; "
                 "keep only [source.s1] to get its result",
                 rows);
    else
        job_note(job,
                 "Optode.Source.ID = %g is followed, but MMC on a CPU launches the first row of Pos, and on "
                 "a GPU makes "
                 "each row a pencil or a disk, whatever its Type",
                 id);
}

/* ID picks a row of Pos from 1, or tallies all of them apart if it is negative. */
static tetmc_status put_sources(SourceGroup *group, const MmcSettings *settings, ImportedJob *job,
                                tetmc_error *err) {
    const size_t rows = group->tables[POSITION].rows;
    double id = 0;
    TRY(fields_number(&group->fields, "ID", &id, err));
    if (rows > 1 && id > (double)rows) return BAD_FIELD(&group->fields, "ID", "exceeds the rows of Pos", err);
    if (rows > 1 && !settings->is_mcx) note_rows_in_mmc(rows, id, job);
    if (id == -2)
        job_note(job, "Optode.Source.ID = -2 would make the detectors shine too, which is not carried over");
    const bool picks_one = rows > 1 && id >= 1;
    const size_t first = picks_one ? (size_t)id - 1 : 0;
    group->count = picks_one                  ? 1
                   : group->patterns.rows > 1 ? group->patterns.rows
                   : group->pencils[0]        ? group->pencils[0] * group->pencils[1]
                                              : rows;
    /* MCX scales the sum of all sources to 1, and MMC their mean weight. */
    for (size_t i = 0; i < group->count; i++)
        group->total_weight += settings->is_mcx ? weight_at(group, i) : 1;
    for (size_t i = first; i < first + group->count; i++) {
        Beam beam = beam_at(group, i, settings);
        const tetmc_status status = put_source(group, i, &beam, job, err);
        free(beam.waves.values);
        TRY(status);
    }
    if (group->count > 1 && ((id < 0 && rows > 1) || group->patterns.rows > 1))
        fprintf(job->config, "\n; %s gives each source its own result.\n[run]\nseparate_sources = true\n",
                mmc_program(settings));
    fields_note_unread(&group->fields, (const char *const[]){"SrcNum", NULL}, job);
    return TETMC_OK;
}

tetmc_status mmc_read_sources(const Fields *optode, const MmcSettings *settings, ImportedJob *job,
                              tetmc_error *err) {
    SourceGroup group = {.type = "pencil"};
    TRY(fields_object(optode, "Source", &group.fields, err));
    tetmc_status status = read_group(&group, settings, job, err);
    if (status == TETMC_OK) status = put_sources(&group, settings, job, err);
    for (int i = 0; i < SOURCE_TABLES; i++) free(group.tables[i].values);
    free(group.patterns.values);
    free(group.quantiles.values);
    return status;
}
