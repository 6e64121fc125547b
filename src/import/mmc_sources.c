/* An MMC job's sources and detectors. */
#include "import/mmc.h"

#include "base/memory.h"

#include <string.h>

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
    double focus;     /* mm; 0 for none, NaN for MMC's isotropic and Lambertian launches. */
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

static bool is_on_triangle(const Mesh *mesh, int32_t triangle, Vector point, double tolerance,
                           Vector *normal) {
    const int32_t tet = mesh->surface[triangle] / 4, face = mesh->surface[triangle] % 4;
    int32_t nodes[3];
    mesh_face_nodes(mesh, tet, face, nodes);
    *normal = vector_unit(mesh_face_area(mesh, tet, face));
    for (int k = 0; k < 3; k++) {
        const Vector corner = mesh->nodes[nodes[k]], offset = vector_sub(point, corner);
        const Vector edge = vector_unit(vector_sub(mesh->nodes[nodes[(k + 1) % 3]], corner));
        if (!(fabs(vector_dot(offset, *normal)) <= tolerance) ||
            vector_dot(vector_cross(edge, offset), *normal) < -tolerance)
            return false;
    }
    return true;
}

/* In MMC a source on the surface starts inside; here it would be outside, and lose its reflection. */
static void move_inside(Source *source, bool is_aimed, ImportedJob *job) {
    const Mesh *mesh = job->mesh;
    const double step = pow(10, round(log10(1e-5 * vector_length(vector_sub(mesh->upper, mesh->lower)))));
    for (int32_t triangle = 0; triangle < mesh->surface_count; triangle++) {
        Vector normal;
        if (!is_on_triangle(mesh, triangle, source->position, step / 4, &normal)) continue;
        const bool enters = is_aimed && vector_dot(source->direction, normal) < -0.5;
        source->position = vector_add(
            source->position, vector_scale(enters ? source->direction : normal, enters ? step : -step));
        fprintf(job->config,
                "; Moved %g mm under the surface: without DoSpecular, MMC loses no light on entry.\n", step);
        return;
    }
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
    if (strcmp(type, "isotropic") == 0) return type;
    if (strcmp(type, "pencil") == 0 && !isnan(source->focus)) return type;
    if (strcmp(type, "cone") == 0 && first.y <= 0) {
        job_put_number(job, "half_angle", fmin(180, first.x * DEGREES_PER_RADIAN));
        return type;
    }
    if (strcmp(type, "gaussian") == 0 && !isnan(source->focus) && (source->focus == 0 || first.y == 0)) {
        /* MMC's radius is where the intensity is 1/e of the peak. */
        job_put_number(job, "waist", M_SQRT2 * first.x * source->mm_per_unit);
        if (source->focus != 0) job_put_number(job, "focus", source->focus);
        return type;
    }
    if (source->focus != 0) return NULL;
    if (strcmp(type, "disk") == 0 && first.y == 0) {
        job_put_number(job, "radius", first.x * source->mm_per_unit);
        return type;
    }
    if (strcmp(type, "planar") == 0 && put_rectangle(source, job)) return "rectangle";
    return strcmp(type, "fourier") == 0 && put_sinusoid(source, job) ? "pattern" : NULL;
}

static tetmc_status put_source(const Fields *fields, const char *type, const Table tables[SOURCE_TABLES],
                               size_t row, const MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    const Quad position = quad_at(&tables[POSITION], row, 1), direction = quad_at(&tables[DIRECTION], row, 0);
    Source source = {.position = vector_scale(position.xyz, settings->mm_per_unit),
                     .direction = vector_unit(direction.xyz),
                     .focus = direction.w * settings->mm_per_unit,
                     .param1 = quad_at(&tables[PARAM1], row, 0),
                     .param2 = quad_at(&tables[PARAM2], row, 0),
                     .mm_per_unit = settings->mm_per_unit};
    const bool is_aimed = strcmp(type, "isotropic") != 0;
    if (!isfinite(vector_length(source.position))) return BAD_FIELD(fields, "Pos", "is not finite", err);
    if (is_aimed && !isfinite(vector_length(source.direction)))
        return BAD_FIELD(fields, "Dir", "gives no direction", err);

    const size_t count = tables[POSITION].rows;
    fprintf(job->config, count > 1 ? "\n[source.s%zu]\n" : "\n[source]\n", row + 1);
    const char *our_type = put_shape(type, &source, job);
    job->needs_editing |= !our_type;
    if (!our_type)
        job_note(
            job,
            "source %zu, of type '%.20s' with these parameters, has no equal here: the config will not run "
            "until its `type` is set",
            row + 1, type);
    if (settings->specular == 0) move_inside(&source, is_aimed, job);
    fprintf(job->config, "type = %s\n", our_type ? our_type : "unsupported");
    job_put_vector(job, "position", source.position);
    if (is_aimed) job_put_vector(job, "direction", source.direction);
    if (count > 1) job_put_number(job, "power", (position.w > 0 ? position.w : 1) / (double)count);
    return TETMC_OK;
}

static tetmc_status put_sources(const Fields *source, Table tables[SOURCE_TABLES],
                                const MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    static const char *const keys[SOURCE_TABLES] = {"Pos", "Dir", "Param1", "Param2"};
    const char *type = "pencil";
    TRY(fields_text(source, "Type", &type, err));
    for (int i = 0; i < SOURCE_TABLES; i++) {
        TRY(fields_table(source, keys[i], &tables[i], err));
        if (tables[i].rows > 1 && tables[i].rows != tables[POSITION].rows)
            return BAD_FIELD(source, keys[i], "and Pos have different numbers of rows", err);
    }
    if (tables[POSITION].columns < 3) return BAD_FIELD(source, "Pos", "must give x, y and z", err);
    for (size_t row = 0; row < tables[POSITION].rows; row++)
        TRY(put_source(source, type, tables, row, settings, job, err));
    fields_note_unread(source, NULL, job);
    return TETMC_OK;
}

static tetmc_status put_detector(const Fields *optode, json_t *item, size_t index,
                                 const MmcSettings *settings, ImportedJob *job, tetmc_error *err) {
    char name[32];
    snprintf(name, sizeof name, "Detector[%zu]", index);
    Fields detector;
    TRY(fields_of(optode, name, item, &detector, err));
    double radius = 0;
    TRY(fields_number(&detector, "R", &radius, err));
    Table table;
    const tetmc_status status = fields_table(&detector, "Pos", &table, err);
    const Vector position = status == TETMC_OK ? quad_at(&table, 0, 0).xyz : vector(0, 0, 0);
    free(table.values);
    TRY(status);
    if (table.rows != 1 || table.columns < 3 || !isfinite(vector_length(position)) || !(radius > 0))
        return BAD_FIELD(optode, name, "must give Pos and a positive R", err);
    fprintf(job->config, "\n[detector.d%zu]\n", index + 1);
    job_put_vector(job, "position", vector_scale(position, settings->mm_per_unit));
    job_put_number(job, "radius", radius * settings->mm_per_unit);
    if (settings->save_photons != 0) fputs("save_photons = true\n", job->config);
    fields_note_unread(&detector, NULL, job);
    return TETMC_OK;
}

tetmc_status mmc_read_optodes(const Fields *optode, const MmcSettings *settings, ImportedJob *job,
                              tetmc_error *err) {
    Fields source;
    TRY(fields_object(optode, "Source", &source, err));
    Table tables[SOURCE_TABLES] = {{0}};
    const tetmc_status status = put_sources(&source, tables, settings, job, err);
    for (int i = 0; i < SOURCE_TABLES; i++) free(tables[i].values);
    TRY(status);

    json_t *detectors = fields_take(optode, "Detector");
    if (detectors && !json_is_array(detectors)) return put_detector(optode, detectors, 0, settings, job, err);
    for (size_t i = 0; i < json_array_size(detectors); i++)
        TRY(put_detector(optode, json_array_get(detectors, i), i, settings, job, err));
    return TETMC_OK;
}
