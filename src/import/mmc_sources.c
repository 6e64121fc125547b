/* An MMC job's sources. */
#include "import/mmc.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

#define DEGREES_PER_RADIAN (180 / M_PI)

/* MMC describes everything by three numbers and an optional fourth. */
typedef struct {
    Vector xyz;
    double w;
} Quad;

enum { POSITION, DIRECTION, PARAM1, PARAM2, SOURCE_TABLES };

typedef struct {
    Vector position;  /* The centre, in mm. */
    Vector direction; /* Of length 1. */
    double focus;     /* mm; 0 for none, not finite for MMC's isotropic and Lambertian launches. */
    Quad param1, param2;
    double mm_per_unit;
} Source;

/* A table of one row serves every source. */
static Quad quad_at(const Table *table, size_t row, double absent_w) {
    double values[4] = {0, 0, 0, absent_w};
    for (size_t i = 0; table->rows && i < table->columns && i < 4; i++)
        values[i] = table->values[(table->rows > 1 ? row : 0) * table->columns + i];
    return (Quad){vector(values[0], values[1], values[2]), values[3]};
}

/* Pos is a corner, and the parameters are the edges from it. */
static bool put_rectangle(Source *source, ImportedJob *job) {
    const Vector width = vector_scale(source->param1.xyz, source->mm_per_unit);
    const Vector height = vector_scale(source->param2.xyz, source->mm_per_unit);
    const double facing =
        vector_dot(vector_cross(vector_unit(width), vector_unit(height)), source->direction);
    if (!(fabs(facing) > 1 - 1e-6)) return false;
    source->position = vector_add(source->position, vector_scale(vector_add(width, height), 0.5));
    fprintf(job->config, "size = %.12g %.12g\n", vector_length(width), vector_length(height));
    job_put_vector(job, "up", vector_unit(height));
    return true;
}

/* The whole parts of the fourth parameters count the cycles along each edge; their fractions are the phase at
 * the corner, and 1 less the modulation. */
static bool put_sinusoid(Source *source, ImportedJob *job) {
    const double across = floor(source->param1.w), along = floor(source->param2.w);
    const double turns = (across + along) / 2 + source->param1.w - across,
                 modulation = 1 - (source->param2.w - along);
    if ((across != 0 && along != 0) || !(across >= 0 && along >= 0)) return false;
    if (along != 0) {
        const Quad first = source->param1;
        source->param1 = source->param2;
        source->param2 = first;
    }
    if (!put_rectangle(source, job)) return false;
    const Vector right = vector_cross(source->param2.xyz, source->direction);
    const double sense = vector_dot(right, source->param1.xyz) > 0 ? 1 : -1;
    job_put_number(job, "spatial_frequency",
                   (across + along) / (vector_length(source->param1.xyz) * source->mm_per_unit));
    job_put_number(job, "phase", sense * 360 * (turns - floor(turns)));
    job_put_number(job, "modulation", modulation);
    return true;
}

/* Writes the keys of the source's shape, and returns tetmc's type for it, or null if there is none. */
static const char *put_shape(const char *type, Source *source, ImportedJob *job) {
    const Vector first = source->param1.xyz;
    if (strcasecmp(type, "isotropic") == 0) return "isotropic";
    if (strcasecmp(type, "pencil") == 0 && isfinite(source->focus)) return "pencil";
    if (strcasecmp(type, "cone") == 0 && first.y <= 0) {
        job_put_number(job, "half_angle", fmin(180, first.x * DEGREES_PER_RADIAN));
        return "cone";
    }
    if (strcasecmp(type, "gaussian") == 0 && isfinite(source->focus) &&
        (source->focus == 0 || first.y == 0)) {
        /* MMC's radius is where the intensity is 1/e of the peak. */
        job_put_number(job, "waist", M_SQRT2 * first.x * source->mm_per_unit);
        if (source->focus != 0) job_put_number(job, "focus", source->focus);
        return "gaussian";
    }
    if (source->focus != 0) return NULL;
    if (strcasecmp(type, "disk") == 0 && first.y == 0) {
        job_put_number(job, "radius", first.x * source->mm_per_unit);
        return "disk";
    }
    if (strcasecmp(type, "planar") == 0 && put_rectangle(source, job)) return "rectangle";
    if (strcasecmp(type, "pattern") == 0 && put_rectangle(source, job)) return "pattern";
    return strcasecmp(type, "fourier") == 0 && put_sinusoid(source, job) ? "pattern" : NULL;
}

/* Optode.Source. Each row of Pos is a source, and so is each of several patterns. */
typedef struct {
    Fields fields;
    const char *type;
    Table tables[SOURCE_TABLES];
    Table patterns; /* As mmc_read_patterns gives them. */
    size_t count;   /* Of the sources that are written. */
} SourceGroup;

static Source source_at(const SourceGroup *group, size_t row, double mm_per_unit) {
    const Quad direction = quad_at(&group->tables[DIRECTION], row, 0);
    return (Source){.position = vector_scale(quad_at(&group->tables[POSITION], row, 1).xyz, mm_per_unit),
                    .direction = vector_unit(direction.xyz),
                    .focus = direction.w * mm_per_unit,
                    .param1 = quad_at(&group->tables[PARAM1], row, 0),
                    .param2 = quad_at(&group->tables[PARAM2], row, 0),
                    .mm_per_unit = mm_per_unit};
}

static tetmc_status put_source(const SourceGroup *group, size_t index, const MmcSettings *settings,
                               ImportedJob *job, tetmc_error *err) {
    Source source = source_at(group, index, settings->mm_per_unit);
    const bool is_aimed = strcasecmp(group->type, "isotropic") != 0;
    if (!isfinite(vector_length(source.position)))
        return BAD_FIELD(&group->fields, "Pos", "is not finite", err);
    if (is_aimed && !isfinite(vector_length(source.direction)))
        return BAD_FIELD(&group->fields, "Dir", "gives no direction", err);

    fprintf(job->config, group->count > 1 ? "\n[source.s%zu]\n" : "\n[source]\n", index + 1);
    const char *type = put_shape(group->type, &source, job);
    if (!type && job->import->text)
        return BAD_INPUT(err, IN_FILE(job->import->input), "choose another source",
                         "source %zu, of type '%.20s' with these parameters, has no equal here", index + 1,
                         group->type);
    job->needs_editing |= !type;
    if (!type)
        job_note(
            job,
            "source %zu, of type '%.20s' with these parameters, has no equal here: the config will not run "
            "until its `type` is set",
            index + 1, group->type);
    if (type && group->patterns.rows) {
        const bool mirrored =
            vector_dot(vector_cross(source.param2.xyz, source.direction), source.param1.xyz) < 0;
        TRY(mmc_put_pattern(&group->patterns, index, mirrored, job, err));
    }
    const bool is_point =
        !is_aimed || strcasecmp(group->type, "pencil") == 0 || strcasecmp(group->type, "cone") == 0;
    const Vector start = mmc_starting_point(source.position, is_aimed ? source.direction : vector(0, 0, 0),
                                            is_point, settings, job);
    fprintf(job->config, "type = %s\n", type ? type : "unsupported");
    job_put_vector(job, "position", start);
    if (is_aimed) job_put_vector(job, "direction", source.direction);
    const double weight = quad_at(&group->tables[POSITION], index, 1).w;
    if (group->count > 1 && group->patterns.rows <= 1)
        job_put_number(job, "power", (weight > 0 ? weight : 1) / (double)group->count);
    return TETMC_OK;
}

static tetmc_status read_group(SourceGroup *group, ImportedJob *job, tetmc_error *err) {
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
    if (strcasecmp(group->type, "pattern") != 0) return TETMC_OK;
    TRY(mmc_read_patterns(fields, quad_at(&tables[PARAM1], 0, 0).w, quad_at(&tables[PARAM2], 0, 0).w, job,
                          &group->patterns, err));
    if (group->patterns.rows > 1 && tables[POSITION].rows > 1)
        return BAD_FIELD(fields, "Pos", "must have one row where there are several patterns", err);
    return TETMC_OK;
}

/* ID picks a row of Pos from 1, or all of them if it is negative. Only MMC's GPU code heeds it. */
static tetmc_status put_sources(SourceGroup *group, const MmcSettings *settings, ImportedJob *job,
                                tetmc_error *err) {
    const size_t rows = group->tables[POSITION].rows;
    double id = 0;
    TRY(fields_number(&group->fields, "ID", &id, err));
    if (rows > 1 && id > (double)rows) return BAD_FIELD(&group->fields, "ID", "exceeds the rows of Pos", err);
    if (rows > 1 && id == 0)
        job_note(job,
                 "all %zu rows of Optode.Source.Pos shine, but without an ID MMC launches only the first; "
                 "keep only [source.s1] to get its result",
                 rows);
    else if (rows > 1)
        job_note(job,
                 "Optode.Source.ID = %g is followed, but MMC on a CPU launches the first row of Pos, and on "
                 "a GPU makes "
                 "each row a pencil or a disk, whatever its Type",
                 id);
    const bool picks_one = rows > 1 && id >= 1;
    const size_t first = picks_one ? (size_t)id - 1 : 0;
    group->count = picks_one ? 1 : group->patterns.rows > 1 ? group->patterns.rows : rows;
    for (size_t i = first; i < first + group->count; i++) TRY(put_source(group, i, settings, job, err));
    if (group->count > 1 && (id < 0 || group->patterns.rows > 1))
        fputs("\n; MMC gives each source its own result.\n[run]\nseparate_sources = true\n", job->config);
    fields_note_unread(&group->fields, (const char *const[]){"SrcNum", NULL}, job);
    return TETMC_OK;
}

tetmc_status mmc_read_sources(const Fields *optode, const MmcSettings *settings, ImportedJob *job,
                              tetmc_error *err) {
    SourceGroup group = {.type = "pencil"};
    TRY(fields_object(optode, "Source", &group.fields, err));
    tetmc_status status = read_group(&group, job, err);
    if (status == TETMC_OK) status = put_sources(&group, settings, job, err);
    for (int i = 0; i < SOURCE_TABLES; i++) free(group.tables[i].values);
    free(group.patterns.values);
    return status;
}
